#include "topomgr/report/route_table.hpp"

#include "topomgr/error.hpp"

#include <algorithm>
#include <map>

namespace topomgr {
namespace {
constexpr std::int64_t most_routes = 12'000'000;

std::vector<std::vector<int>> probe_ties(const Allocation& allocation) {
    const Network& network = allocation.network();
    std::vector<std::vector<int>> ties;
    std::vector<LinkId> route;
    const int axes = static_cast<int>(network.axes().size());
    for (int axis = 0; axis < axes; ++axis) {
        const int extent = network.axes()[axis].extent;
        std::map<int, NodeId> node_at;
        for (const NodeId node : allocation.nodes()) {
            node_at.emplace(network.coordinates(node)[axis], node);
        }
        ties.emplace_back(extent, 0);
        for (const auto& [position, node] : node_at) {
            const auto opposite = node_at.find((position + extent / 2) % extent);
            if (extent % 2 == 0 && opposite != node_at.end()) {
                route.clear();
                network.append_route(node, opposite->second, route);
                ties.back()[position] = std::ranges::any_of(
                    route, [&](LinkId id) { return int(id) % (2 * axes) == 2 * axis + 1; });
            }
        }
    }
    return ties;
}

/// Nodes with links to the same switches, in the same order, send alike.
std::vector<std::vector<int>> alike_senders(const Allocation& allocation, const LinkGraph& graph) {
    std::map<std::vector<int>, std::vector<int>> groups;
    for (int node = 0; node < allocation.node_count(); ++node) {
        const NodeId id = allocation.nodes()[node];
        std::vector<int> key{int(allocation.network().router_of(id))};
        for (const int link : graph.leaving[graph.vertex(id)]) {
            key.push_back(graph.to[link]);
        }
        groups[key].push_back(node);
    }
    std::vector<std::vector<int>> senders;
    for (auto& group : groups) {
        senders.push_back(std::move(group.second));
    }
    return senders;
}

/// A row from sender(to), to each node. A pair with no route gets an empty one.
template <class Sender>
void append_row(const Allocation& allocation, const LinkGraph& graph, Sender sender, std::string& ports) {
    const Network& network = allocation.network();
    std::vector<LinkId> route;
    for (const NodeId to : allocation.nodes()) {
        route.clear();
        try {
            if (network.island_of(sender(to)) == network.island_of(to)) {
                network.append_route(sender(to), to, route);
            }
        } catch (const InputError&) { // a hole in the forwarding tables
            route.clear();
        }
        for (const LinkId id : route) {
            const auto choices = graph.leaving[graph.from[int(id)]];
            for (auto rest = std::ranges::lower_bound(choices, int(id)) - choices.begin() + 1; rest > 0;
                 rest >>= 7) {
                ports += static_cast<char>((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0));
            }
        }
        ports += '\0';
    }
}
} // namespace

RouteTable::RouteTable(const Allocation& allocation, const LinkGraph& graph) {
    const Network& network = allocation.network();
    if (graph.is_grid) {
        method = "grid";
        ties = probe_ties(allocation);
    } else if (network.shape() == NetworkShape::tree) {
        // There the destination and the height alone pick every port.
        method = "height";
        int stride = 1;
        for (const Axis& axis : network.axes()) {
            const int subtree = stride * axis.extent;
            const auto sibling = [&](NodeId to) {
                return NodeId{int(to) - int(to) % subtree + (int(to) + stride) % subtree};
            };
            append_row(allocation, graph, sibling, ports);
            stride = subtree;
        }
    } else if (const auto senders = alike_senders(allocation, graph);
               std::ssize(senders) * allocation.node_count() <= most_routes) {
        method = "source";
        row_of_node.resize(allocation.node_count());
        for (int row = 0; row < std::ssize(senders); ++row) {
            const NodeId first = allocation.nodes()[senders[row].front()];
            const NodeId last = allocation.nodes()[senders[row].back()];
            append_row(
                allocation, graph, [&](NodeId to) { return to == first ? last : first; }, ports);
            for (const int node : senders[row]) {
                row_of_node[node] = row;
            }
        }
    } else {
        method = "search";
    }
}
} // namespace topomgr
