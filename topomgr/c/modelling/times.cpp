#include "topomgr/c/modelling/engine.hpp"
#include "topomgr/scoring/path.hpp"
#include "topomgr/scoring/verdict.hpp"

using namespace topomgr;
using namespace topomgr::c;

static_assert(TOPOMGR_LIMIT_OVERHEAD == int(Limit::overhead) &&
              TOPOMGR_LIMIT_LATENCY == int(Limit::latency) && TOPOMGR_LIMIT_ADAPTER == int(Limit::adapter) &&
              TOPOMGR_LIMIT_LINK == int(Limit::link) && TOPOMGR_LIMIT_NODE == int(Limit::node));

topomgr_status topomgr_path(const topomgr_job* job, const char* from, const char* to, int64_t bytes,
                            topomgr_message* message, topomgr_step* out, int capacity, int* count) {
    return ask_for_list(job, out, capacity, count, [&](const TopoManager& ranks) {
        const Job engine = engine_of(job);
        const Path path = Paths(ranks, engine.model()).between(&required(from), &required(to), bytes);
        const MessageTime& time = path.time;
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
        required(score) = {found.hops.hop_bytes,    found.hops.off_node_bytes, found.links->max_link_load,
                           found.links->congestion, found.time->seconds,       int(found.time->limited_by)};
    });
}

topomgr_status topomgr_judge(const topomgr_job* job, const topomgr_job* mapped,
                             const topomgr_traffic* traffic, topomgr_verdict* verdict) {
    return guarded([&] {
        const auto [before, after, bounds, found] =
            engine_of(job).compare(required(traffic).pattern, engine_of(mapped), Detail::time);
        required(verdict) = {
            before.time->seconds, after.time->seconds, bounds.seconds, int(found->worthwhile), {}};
        copy_text(found->reason, verdict->reason);
    });
}
