#include "topomgr/cost.hpp"

#include "topomgr/model/mapping_fit.hpp"
#include "topomgr/support/checked.hpp"

#include <algorithm>
#include <utility>

namespace topomgr {
namespace {
std::vector<std::int32_t> node_of_tasks(const TaskGraph& graph, const Allocation& allocation,
                                        const Mapping& mapping) {
    require_mapping_fits(mapping, allocation, graph.task_count());
    std::vector<std::int32_t> nodes(mapping.task_count());
    for (int task = 0; task < mapping.task_count(); ++task) {
        nodes[task] = allocation.node_of(mapping.slot_of(task));
    }
    return nodes;
}

} // namespace

HopCost hop_cost(const TaskGraph& graph, const Allocation& allocation, const Mapping& mapping) {
    const std::vector<std::int32_t> node_of = node_of_tasks(graph, allocation, mapping);
    HopCost cost;
    std::visit(
        [&](const auto& distance) {
            const Adjacency& rows = graph.adjacency();
            for (int task = 0; task < graph.task_count(); ++task) {
                const int node = node_of[task];
                for (int arc = rows.offsets[task + 1];
                     arc-- > rows.offsets[task] && rows.neighbours[arc] > task;) {
                    if (const int other = node_of[rows.neighbours[arc]]; other != node) {
                        const std::int64_t term =
                            checked_multiply(rows.weights[arc], distance(node, other), "hop-bytes");
                        cost.hop_bytes = checked_add(cost.hop_bytes, term, "hop-bytes");
                        cost.off_node_bytes += rows.weights[arc];
                    }
                }
            }
        },
        allocation.metric());
    return cost;
}

} // namespace topomgr
