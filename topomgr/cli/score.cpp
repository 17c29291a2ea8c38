#include "topomgr/cli/score.hpp"

#include "topomgr/error.hpp"
#include "topomgr/io/placement_file.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace topomgr::cli {
Mapping current_mapping(const JobOptions& job, const Allocation& allocation, const TaskGraph& graph) {
    if (job.mapping.empty()) {
        return Mapping::launcher_order(graph.task_count(), allocation.slot_count());
    }
    Mapping mapping = read_placement(job.mapping, allocation);
    if (mapping.task_count() != graph.task_count()) {
        throw InputError(fmt::format("{}: it places {} tasks, but the traffic has {}", job.mapping,
                                     mapping.task_count(), graph.task_count()));
    }
    return mapping;
}

Score::Score(const TaskGraph& graph, const Allocation& allocation, const Mapping& mapping, bool with_links)
    : tasks(graph.task_count()), hops(hop_cost(graph, allocation, mapping)) {
    if (with_links) {
        links = link_cost(graph, allocation, mapping);
    }
}

Json describe(const Score& score, const Network& network, std::int64_t lower_bound) {
    Json hottest = Json::array();
    for (const LinkBytes& load : score.links->hottest) {
        const Link link = *network.link(load.link);
        hottest.push_back({{"from", network.name_of(link.from)},
                           {"to", network.name_of(link.to)},
                           {"axis", link.axis},
                           {"medium", link.medium},
                           {"bytes", load.bytes},
                           {"bandwidth", link.bandwidth}});
    }
    return {{"tasks", score.tasks},
            {"hop_bytes", score.hops.hop_bytes},
            {"lower_bound", lower_bound},
            {"off_node_bytes", score.hops.off_node_bytes},
            {"max_link_load", score.links->max_link_load},
            {"congestion", score.links->congestion},
            {"seconds", score.links->congestion},
            {"hottest_links", hottest}};
}

std::vector<std::vector<std::string>> score_rows(const Score& score) {
    std::vector<std::vector<std::string>> rows{{"hop-bytes", with_thousands(score.hops.hop_bytes)},
                                               {"off-node bytes", with_thousands(score.hops.off_node_bytes)}};
    if (score.links) {
        rows.push_back({"max link load", with_thousands(score.links->max_link_load)});
        rows.push_back({"congestion", with_unit(score.links->congestion, "s")});
    }
    return rows;
}
} // namespace topomgr::cli
