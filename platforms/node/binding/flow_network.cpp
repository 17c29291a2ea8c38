#include "platforms/node/binding/flow_network.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/successive_shortest_path_nonnegative_weights.hpp>

namespace topomgr {
namespace {
using Traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;

struct Residual {
    std::int64_t capacity = 0;
    std::int64_t left = 0;
    std::int64_t cost = 0;
    Traits::edge_descriptor reverse{};
};

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Residual>;
} // namespace

int FlowNetwork::add_vertices(int count) {
    return (vertices_ += count) - count;
}

int FlowNetwork::add_arc(int from, int to, std::int64_t cost) {
    arcs_.push_back({from, to, cost});
    return static_cast<int>(arcs_.size()) - 1;
}

void FlowNetwork::add_rising_arcs(int from, int to, int count, std::int64_t step) {
    for (int load = 0; load < count; ++load) {
        add_arc(from, to, load * step);
    }
}

std::vector<bool> FlowNetwork::cheapest_flow(int units) const {
    const int tap = vertices_;
    Graph graph(vertices_ + 1);
    const auto connect = [&](const Arc& arc, int capacity) {
        const auto there = boost::add_edge(arc.from, arc.to, {capacity, 0, arc.cost}, graph).first;
        graph[there].reverse = boost::add_edge(arc.to, arc.from, {0, 0, -arc.cost, there}, graph).first;
        return there;
    };
    connect({tap, source, 0}, units);
    std::vector<Traits::edge_descriptor> edges;
    edges.reserve(arcs_.size());
    for (const Arc& arc : arcs_) {
        edges.push_back(connect(arc, 1));
    }
    std::vector<Traits::edge_descriptor> previous(vertices_ + 1);
    std::vector<std::int64_t> distance(vertices_ + 1);
    std::vector<std::int64_t> potential(vertices_ + 1);
    boost::successive_shortest_path_nonnegative_weights(
        graph, tap, sink, get(&Residual::capacity, graph), get(&Residual::left, graph),
        get(&Residual::cost, graph), get(&Residual::reverse, graph), get(boost::vertex_index, graph),
        previous.data(), distance.data(), potential.data());
    std::vector<bool> used;
    used.reserve(edges.size());
    for (const auto& edge : edges) {
        used.push_back(graph[edge].left == 0);
    }
    return used;
}
} // namespace topomgr
