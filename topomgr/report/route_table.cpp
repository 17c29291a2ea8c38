#include "topomgr/report/route_table.hpp"

#include "topomgr/error.hpp"
#include "topomgr/scoring/resource_graph.hpp"

#include <algorithm>
#include <map>
#include <numeric>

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

/// Ends with links to the same switches, in the same order, send alike.
std::vector<std::vector<int>> alike_senders(const Network& network, const std::vector<Port>& ends,
                                            const LinkGraph& graph) {
    std::map<std::vector<int>, std::vector<int>> groups;
    for (int end = 0; end < std::ssize(ends); ++end) {
        std::vector<int> key{int(network.router_of(ends[end].node)), ends[end].adapter};
        for (const int link : graph.leaving[graph.vertex(ends[end].node)]) {
            key.push_back(graph.to[link]);
        }
        groups[key].push_back(end);
    }
    std::vector<std::vector<int>> senders;
    for (auto& group : groups) {
        senders.push_back(std::move(group.second));
    }
    return senders;
}

/// A row from sender(to), to each end. A pair with no route gets an empty one.
template <class Sender>
void append_row(const Network& network, const std::vector<Port>& ends, const LinkGraph& graph, Sender sender,
                std::string& ports) {
    std::vector<LinkId> route;
    for (const Port to : ends) {
        route.clear();
        try {
            if (const Port from = sender(to.node);
                network.island_of(from.node) == network.island_of(to.node)) {
                network.append_port_route(from, to, route);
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

RouteTable::RouteTable(const Allocation& allocation, const LinkGraph& graph, const TimeModel& model) {
    const Network& network = allocation.network();
    ResourceGraph resources(network, model);
    std::vector<Port> ends;
    std::map<std::pair<NodeId, int>, int> end_at;
    for (int slot = 0; slot < allocation.slot_count(); ++slot) {
        Port port = resources.port(resources.endpoint(terminal_of(allocation, slot, Memory::gpu_if_any)));
        port.adapter = graph.has_host_links ? port.adapter : 0;
        const auto [entry, is_new] = end_at.try_emplace({port.node, port.adapter}, int(ends.size()));
        end_of_slot.push_back(entry->second);
        if (is_new) {
            ends.push_back(port);
        }
    }
    const int places = std::accumulate(network.axes().begin(), network.axes().end(), 1,
                                       [](int all, const Axis& axis) { return all * axis.extent; });
    if (graph.is_grid) {
        method = "grid";
        ties = probe_ties(allocation);
    } else if (network.shape() == NetworkShape::tree && network.adapter_count(NodeId{0}) == 1 &&
               places == network.node_count()) {
        // There the destination and the height alone pick every port.
        method = "height";
        int stride = 1;
        for (const Axis& axis : network.axes()) {
            const int subtree = stride * axis.extent;
            const auto sibling = [&](NodeId to) {
                return Port{NodeId{int(to) - int(to) % subtree + (int(to) + stride) % subtree}};
            };
            append_row(network, ends, graph, sibling, ports);
            stride = subtree;
        }
    } else if (const auto senders = alike_senders(network, ends, graph);
               std::ssize(senders) * std::ssize(ends) <= most_routes) {
        method = "source";
        row_of_end.resize(ends.size());
        for (int row = 0; row < std::ssize(senders); ++row) {
            const Port first = ends[senders[row].front()];
            const Port last = ends[senders[row].back()];
            append_row(
                network, ends, graph, [&](NodeId to) { return to == first.node ? last : first; }, ports);
            for (const int end : senders[row]) {
                row_of_end[end] = row;
            }
        }
    } else {
        method = "search";
    }
}
} // namespace topomgr
