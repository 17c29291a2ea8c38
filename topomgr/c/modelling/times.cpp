#include "topomgr/c/modelling/engine.hpp"
#include "topomgr/scoring/path.hpp"

using namespace topomgr;
using namespace topomgr::c;

topomgr_status topomgr_path(const topomgr_job* job, const char* from, const char* to, int64_t bytes,
                            topomgr_message* message, topomgr_step* out, int capacity, int* count) {
    return ask_for_list(job, out, capacity, count, [&](const TopoManager& ranks) {
        const Path path = path_between(ranks, &required(from), &required(to));
        const MessageTime time = predict_message(path, bytes, engine_of(job).model());
        required(message) = {time.seconds,  time.overhead,  time.latency,
                             time.transfer, time.bandwidth, path.hops};
        std::vector<topomgr_step> steps;
        for (const Step& step : path.steps) {
            topomgr_step& copy = steps.emplace_back(topomgr_step{step.bandwidth, step.latency, {}, {}, {}});
            copy_text(step.kind, copy.kind);
            copy_text(step.from, copy.from);
            copy_text(step.to, copy.to);
        }
        return steps;
    });
}

topomgr_status topomgr_evaluate(const topomgr_job* job, const topomgr_traffic* traffic,
                                topomgr_score* score) {
    return guarded([&] {
        const Score found = engine_of(job).evaluate(required(traffic).pattern, Detail::time);
        required(score) = {found.hops.hop_bytes, found.hops.off_node_bytes, found.links->max_link_load,
                           found.links->congestion, found.time->seconds};
    });
}
