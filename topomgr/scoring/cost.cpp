#include "topomgr/cost.hpp"

#include "topomgr/model/mapping_fit.hpp"
#include "topomgr/scoring/link_loads.hpp"
#include "topomgr/support/buckets.hpp"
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

/// Calls visit(from, to, bytes) once for each ordered pair of different nodes with any `arc_bytes`, which
/// saves a route for every further pair of tasks on them.
template <class Visit>
void for_each_node_pair(const Adjacency& rows, std::span<const std::int64_t> arc_bytes,
                        const std::vector<std::int32_t>& node_of, int nodes, Visit visit) {
    const Buckets tasks_on(node_of, nodes);
    std::vector<std::int64_t> bytes_to(nodes, 0);
    std::vector<std::int32_t> partners(nodes + 1);
    for (int node = 0; node < nodes; ++node) {
        int partner_count = 0;
        for (const int task : tasks_on[node]) {
            for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
                const int other = node_of[rows.neighbours[arc]];
                const std::int64_t bytes = other == node ? 0 : arc_bytes[arc];
                partners[partner_count] = other;
                partner_count += static_cast<int>((bytes_to[other] == 0) & (bytes != 0));
                bytes_to[other] += bytes;
            }
        }
        for (const int other : std::span(partners).first(partner_count)) {
            visit(node, other, std::exchange(bytes_to[other], 0));
        }
    }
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

std::vector<std::int64_t> link_loads(const TaskGraph& graph, const Allocation& allocation,
                                     const Mapping& mapping) {
    const Network& network = allocation.network();
    const std::span<const NodeId> nodes = allocation.nodes();
    std::vector<std::int64_t> loads(network.link_count(), 0);
    std::vector<LinkBytes> carried;
    const auto add = [&](int from, int to, std::int64_t bytes) {
        carried.clear();
        network.append_loads(nodes[from], nodes[to], bytes, carried);
        for (const LinkBytes& share : carried) {
            std::int64_t& load = loads[static_cast<int>(share.link)];
            load = checked_add(load, share.bytes, "a link's load");
        }
    };
    for_each_node_pair(graph.adjacency(), graph.sent(), node_of_tasks(graph, allocation, mapping),
                       allocation.node_count(), add);
    return loads;
}

LinkCost link_cost(const TaskGraph& graph, const Allocation& allocation, const Mapping& mapping,
                   int hottest_links) {
    const std::vector<std::int64_t> loads = link_loads(graph, allocation, mapping);
    LinkCost cost;
    std::vector<std::pair<double, std::int32_t>> worst_first;
    for (std::int32_t id = 0; id < std::ssize(loads); ++id) {
        if (loads[id] > 0) {
            const double seconds =
                static_cast<double>(loads[id]) / allocation.network().bandwidth(LinkId{id});
            cost.max_link_load = std::max(cost.max_link_load, loads[id]);
            cost.congestion = std::max(cost.congestion, seconds);
            worst_first.emplace_back(-seconds, id);
        }
    }
    const auto listed =
        worst_first.begin() + std::clamp<std::int64_t>(hottest_links, 0, std::ssize(worst_first));
    std::partial_sort(worst_first.begin(), listed, worst_first.end());
    for (auto entry = worst_first.begin(); entry != listed; ++entry) {
        cost.hottest.push_back({LinkId{entry->second}, loads[entry->second]});
    }
    return cost;
}
} // namespace topomgr
