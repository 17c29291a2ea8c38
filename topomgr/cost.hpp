#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapping.hpp"
#include "topomgr/task_graph.hpp"

#include <cstdint>
#include <vector>

namespace topomgr {
// Each function throws InputError if the mapping is for other numbers of tasks or slots, or a sum overflows.

struct HopCost {
    /// The sum over task pairs of weight times the allocation's metric.
    std::int64_t hop_bytes = 0;
    /// The weight of the pairs that are on different nodes.
    std::int64_t off_node_bytes = 0;
};

/// One pass over the edges.
TOPOMGR_API HopCost hop_cost(const TaskGraph& graph, const Allocation& allocation, const Mapping& mapping);

struct LinkCost {
    std::int64_t max_link_load = 0;
    /// The largest load over the rate of any link, in seconds. No exchange can finish sooner.
    double congestion = 0;
    /// The links with the largest load over bandwidth, worst first.
    std::vector<LinkBytes> hottest;
};

/// Follows the route between every two ranks that exchange anything, with the network's own rates.
TOPOMGR_API LinkCost link_cost(const TaskGraph& graph, const Allocation& allocation, const Mapping& mapping,
                               int hottest_links = 5);

} // namespace topomgr
