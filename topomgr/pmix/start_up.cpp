#include "topomgr/pmix/start_up.hpp"

#include "topomgr/c/detail/bridge.hpp"
#include "topomgr/pmix/detail/node_segment.hpp"
#include "topomgr/pmix/detail/rounds.hpp"
#include "topomgr/pmix/topomgr_pmix.h"

namespace topomgr::pmix {
LiveJob start_up(const JobOptions& options) {
    const Client client;
    Rounds rounds(client);
    const auto segment = std::make_shared<NodeSegment>();
    NodeRuntime runtime{client.rank(),
                        [&](const std::string& own) { return rounds.on_node(own); },
                        [&](const std::string& own) { return rounds.among_leaders(own); },
                        {},
                        segment};
    runtime.share = [&](std::string_view bytes) { return segment->share(runtime.on_node, bytes); };
    return {start_up_shared(runtime, options).job, client.rank()};
}
} // namespace topomgr::pmix

topomgr_status topomgr_pmix_start_up(const topomgr_options* options, topomgr_job** job, int* rank) {
    using namespace topomgr;
    return c::create(job, [&] {
        const JobOptions given = c::options_or_environment(options);
        pmix::LiveJob live = pmix::start_up(given);
        c::required(rank) = live.rank;
        return topomgr_job{std::move(live.job), given};
    });
}
