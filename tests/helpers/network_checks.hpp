#pragma once
#include "tests/helpers/support.hpp"
#include "topomgr/network.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

/// The suite that every platform runs: EXPECT_TRUE(is_sound(network)). A failure names the first fault.
namespace topomgr::test {
struct NetworkTraits {
    /// Every route is a shortest one. Otherwise hops are only checked not to be fewer.
    bool minimal_routes = true;
    /// The metric counts hops. Otherwise it is only checked to be symmetric.
    bool metric_counts_hops = true;
    /// Pairs are taken among this many compute nodes, drawn with a fixed seed.
    int sample_size = 48;
};

/// Compute nodes in a shuffled order.
inline std::vector<NodeId> sample_nodes(const Network& network, int most) {
    std::vector<NodeId> nodes;
    for (int node = 0; node < network.node_count(); ++node) {
        if (network.is_compute(NodeId{node})) {
            nodes.push_back(NodeId{node});
        }
    }
    std::shuffle(nodes.begin(), nodes.end(), std::mt19937(1));
    nodes.resize(std::min<std::size_t>(nodes.size(), most));
    return nodes;
}

/// A network's links as a Boost graph. A host is two vertices, so that no path can pass through one.
class LinkGraph {
public:
    explicit LinkGraph(const Network& network)
        : network_(network), graph_(network.router_count() + 2 * network.node_count()) {
        for (int id = 0; id < network.link_count(); ++id) {
            if (const auto link = network.link(LinkId{id})) {
                boost::add_edge(vertex(link->from, false), vertex(link->to, true), graph_);
                has_host_links_ |= std::holds_alternative<NodeId>(link->from);
            }
        }
    }

    /// Where a node's routes start and end: itself on a switched fabric, and otherwise its router.
    [[nodiscard]] LinkEnd terminal(NodeId node) const {
        return has_host_links_ ? LinkEnd(node) : network_.router_of(node);
    }

    /// The fewest links to each of `targets`; -1 where there is no way.
    [[nodiscard]] std::vector<int> distances(NodeId from, std::span<const NodeId> targets) const {
        std::vector<int> depth(boost::num_vertices(graph_), -1);
        std::vector<boost::default_color_type> colours(depth.size());
        const int start = vertex(terminal(from), false);
        depth[start] = 0;
        const auto record = boost::record_distances(depth.data(), boost::on_tree_edge());
        boost::queue<std::size_t> queue;
        boost::breadth_first_search(graph_, start, queue, boost::make_bfs_visitor(record), colours.data());
        std::vector<int> result;
        for (const NodeId to : targets) {
            result.push_back(to == from ? 0 : depth[vertex(terminal(to), true)]);
        }
        return result;
    }

private:
    [[nodiscard]] int vertex(LinkEnd end, bool arriving) const {
        const auto* router = std::get_if<RouterId>(&end);
        return router != nullptr ? int(*router)
                                 : network_.router_count() + 2 * int(std::get<NodeId>(end)) + int(arriving);
    }

    const Network& network_;
    boost::adjacency_list<> graph_;
    bool has_host_links_ = false;
};

inline testing::AssertionResult fault_between(const Network& network, NodeId from, NodeId to) {
    return testing::AssertionFailure() << network.node_name(from) << " to " << network.node_name(to) << ": ";
}

inline testing::AssertionResult hops_match_search(const Network& network, const LinkGraph& graph,
                                                  std::span<const NodeId> nodes, bool minimal_routes) {
    for (const NodeId from : nodes) {
        const std::vector<int> fewest = graph.distances(from, nodes);
        for (std::size_t to = 0; to < nodes.size(); ++to) {
            const int hops = network.hops(from, nodes[to]);
            if (fewest[to] < 0 || hops < fewest[to] || (minimal_routes && hops > fewest[to])) {
                return fault_between(network, from, nodes[to])
                       << hops << " hops, but breadth-first search finds " << fewest[to];
            }
        }
    }
    return testing::AssertionSuccess();
}

inline testing::AssertionResult routes_are_connected(const Network& network, const LinkGraph& graph,
                                                     std::span<const NodeId> nodes) {
    for (const NodeId from : nodes) {
        for (const NodeId to : nodes) {
            std::vector<LinkId> route{LinkId{-1}};
            network.append_route(from, to, route);
            if (std::ssize(route) - 1 != network.hops(from, to) || route.front() != LinkId{-1}) {
                return fault_between(network, from, to)
                       << route.size() - 1 << " links appended for " << network.hops(from, to) << " hops";
            }
            LinkEnd here = graph.terminal(from);
            for (const LinkId id : std::span(route).subspan(1)) {
                const auto link = network.link(id);
                if (!link || link->from != here) {
                    return fault_between(network, from, to) << "a gap after " << network.name_of(here);
                }
                if (!(link->bandwidth > 0) || link->bandwidth != network.bandwidth(id)) {
                    return fault_between(network, from, to) << "link " << int(id) << " has a bad bandwidth";
                }
                here = link->to;
            }
            if (here != graph.terminal(to)) {
                return fault_between(network, from, to) << "the route ends at " << network.name_of(here);
            }
        }
    }
    return testing::AssertionSuccess();
}

inline testing::AssertionResult metric_agrees(const Network& network, std::span<const NodeId> nodes,
                                              bool counts_hops) {
    const Metric metric = network.compile_metric(nodes);
    const auto distance = [&](int a, int b) {
        return std::visit([&](const auto& compiled) { return compiled(a, b); }, metric);
    };
    for (int a = 0; a < std::ssize(nodes); ++a) {
        for (int b = 0; b < std::ssize(nodes); ++b) {
            const int expected = counts_hops || a == b ? network.hops(nodes[a], nodes[b]) : distance(b, a);
            if (distance(a, b) != expected) {
                return fault_between(network, nodes[a], nodes[b])
                       << "the metric gives " << distance(a, b) << " and not " << expected;
            }
        }
    }
    return testing::AssertionSuccess();
}

inline testing::AssertionResult names_round_trip(const Network& network) {
    for (int node = 0; node < network.node_count(); ++node) {
        const std::string location = network.node_location(NodeId{node});
        if (network.find_node(network.node_name(NodeId{node})) != NodeId{node} ||
            (!location.empty() && network.find_node(location) != NodeId{node})) {
            return testing::AssertionFailure()
                   << "node " << node << " does not answer to '" << network.node_name(NodeId{node})
                   << "' or '" << location << "'";
        }
    }
    return testing::AssertionSuccess();
}

/// On a job with one to three ranks per node, dealt round-robin.
inline testing::AssertionResult coordinates_round_trip(const std::shared_ptr<const Network>& network,
                                                       std::span<const NodeId> nodes) {
    std::vector<NodeId> node_of_slot;
    for (std::size_t round = 1; round <= 3; ++round) {
        node_of_slot.insert(node_of_slot.end(), nodes.begin(), nodes.begin() + nodes.size() / round);
    }
    const TopoManager job{Allocation(network, node_of_slot)};
    for (int rank = 0; rank < job.rank_count(); ++rank) {
        const std::vector<int> at = job.coordinates(rank);
        bool inside = at.size() == network->axes().size() + 1;
        for (std::size_t axis = 0; inside && axis < at.size(); ++axis) {
            inside = at[axis] >= 0 &&
                     at[axis] < (axis + 1 == at.size() ? job.t_size() : network->axes()[axis].extent);
        }
        if (!inside || job.rank_at(at) != rank) {
            return testing::AssertionFailure() << "rank " << rank << " is at " << testing::PrintToString(at)
                                               << (inside ? ", which leads elsewhere" : ", outside the axes");
        }
    }
    return testing::AssertionSuccess();
}

/// Every check above. The network must be connected.
/// A network's own sum for an all-to-all, against its routes one by one. Ranks have adapters, or have none.
inline testing::AssertionResult all_pairs_add_up(const Network& network, std::span<const NodeId> nodes,
                                                 bool on_rails) {
    std::vector<PortRanks> ends;
    for (const NodeId node : nodes) {
        for (int adapter = 0; adapter < (on_rails ? std::min(network.adapter_count(node), 3) : 1);
             ++adapter) {
            ends.push_back({{node, on_rails ? adapter : Port::any_adapter}, 1.0 + (int(node) + adapter) % 3});
        }
    }
    const auto senders = std::span(ends).subspan(ends.size() / 3);
    std::vector<LinkShare> own;
    std::vector<LinkShare> one_by_one;
    network.append_all_pairs(senders, ends, own);
    network.Network::append_all_pairs(senders, ends, one_by_one);
    std::map<LinkId, double> difference;
    for (const auto& [link, share] : own) {
        difference[link] += share;
    }
    for (const auto& [link, share] : one_by_one) {
        difference[link] -= share;
    }
    for (const auto& [link, share] : difference) {
        if (std::abs(share) > 1e-6) {
            return testing::AssertionFailure()
                   << "an all-to-all is off by " << share << " on link " << int(link);
        }
    }
    return testing::AssertionSuccess();
}

inline testing::AssertionResult is_sound(const std::shared_ptr<const Network>& network,
                                         NetworkTraits traits = {}) {
    const LinkGraph graph(*network);
    const std::vector<NodeId> nodes = sample_nodes(*network, traits.sample_size);
    for (const testing::AssertionResult& result :
         {names_round_trip(*network), hops_match_search(*network, graph, nodes, traits.minimal_routes),
          routes_are_connected(*network, graph, nodes), all_pairs_add_up(*network, nodes, false),
          all_pairs_add_up(*network, nodes, true), metric_agrees(*network, nodes, traits.metric_counts_hops),
          coordinates_round_trip(network, nodes)}) {
        if (!result) {
            return result;
        }
    }
    return testing::AssertionSuccess();
}
} // namespace topomgr::test
