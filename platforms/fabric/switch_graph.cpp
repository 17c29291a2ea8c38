#include "platforms/fabric/switch_graph.hpp"

#include "topomgr/detail/buckets.hpp"
#include "topomgr/detail/checked.hpp"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>

#include <map>
#include <mutex>

namespace topomgr {
namespace {
using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                 boost::no_property, std::uint32_t, std::uint32_t>;

/// Calls reach(from, to) for each vertex that a breadth-first search first arrives at.
template <class Reach>
void search_from(const Graph& graph, std::uint32_t start, std::vector<boost::default_color_type>& colours,
                 Reach reach) {
    struct Visitor : boost::default_bfs_visitor {
        Reach* on_reach;
        void tree_edge(Graph::edge_descriptor edge, const Graph& in) const {
            (*on_reach)(source(edge, in), target(edge, in));
        }
    };
    boost::queue<std::uint32_t> queue;
    boost::breadth_first_visit(graph, start, queue, Visitor{{}, &reach}, colours.data());
}
} // namespace

struct SwitchGraph::Search {
    struct Row {
        std::once_flag once;
        std::vector<std::uint16_t> distances;
    };
    Graph twins;
    std::vector<Row> rows;
};

SwitchGraph::SwitchGraph(const Wiring& wiring) : first_arc_{0} {
    const int switches = static_cast<int>(wiring.switches.size());
    std::vector<std::int32_t> start_of_link;
    for (const Wiring::Cable& cable : wiring.cables) {
        start_of_link.insert(start_of_link.end(), {cable.from, cable.to});
    }
    const Buckets links_from(start_of_link, switches);
    std::map<std::vector<int>, int> twins_by_neighbours;
    for (int at = 0; at < switches; ++at) {
        for (const int link : links_from[at]) {
            if (start_of_link[link ^ 1] != at) {
                arcs_.push_back({start_of_link[link ^ 1], LinkId{link}});
            }
        }
        std::sort(arcs_.begin() + first_arc_.back(), arcs_.end(),
                  [](Arc a, Arc b) { return std::pair(a.to, a.link) < std::pair(b.to, b.link); });
        first_arc_.push_back(static_cast<int>(arcs_.size()));
        std::vector<int> neighbours;
        for (const Arc arc : arcs(at)) {
            if (neighbours.empty() || neighbours.back() != arc.to) {
                neighbours.push_back(arc.to);
            }
        }
        if (neighbours.empty()) {
            neighbours = {-1 - at}; // lone switches are not each other's twins
        }
        const int next = static_cast<int>(twins_by_neighbours.size());
        twins_of_.push_back(twins_by_neighbours.try_emplace(std::move(neighbours), next).first->second);
    }

    const auto count = static_cast<std::uint32_t>(twins_by_neighbours.size());
    std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
    std::vector<int> joined_to(count, -1);
    for (const auto& [neighbours, twins] : twins_by_neighbours) {
        for (const int neighbour : neighbours) {
            if (neighbour >= 0 && std::exchange(joined_to[twins_of_[neighbour]], twins) != twins) {
                edges.emplace_back(twins, twins_of_[neighbour]);
            }
        }
    }
    search_ = std::make_unique<Search>(
        Search{Graph(boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(), count),
               std::vector<Search::Row>(count)});

    island_of_twins_.resize(count);
    std::vector colours(count, boost::white_color);
    for (int start = 0, island = 0; start < static_cast<int>(count); ++start) {
        if (colours[start] == boost::white_color) {
            island_of_twins_[start] = island;
            search_from(search_->twins, start, colours, [&](int, int to) { island_of_twins_[to] = island; });
            ++island;
        }
    }
}

SwitchGraph::~SwitchGraph() = default;

SwitchGraph::DistanceTo SwitchGraph::distance_to(int goal) const {
    const int start = twins_of_[goal];
    Search::Row& row = search_->rows[start];
    std::call_once(row.once, [&] {
        constexpr int longest = unreachable / 2;
        std::vector colours(search_->rows.size(), boost::white_color);
        row.distances.assign(colours.size(), unreachable);
        row.distances[start] = 0;
        search_from(search_->twins, start, colours, [&](int from, int to) {
            row.distances[to] = within_limit(row.distances[from] + 1, longest, "switches on one route");
        });
        row.distances[start] = 2; // to a twin, through any neighbour
    });
    return {goal, twins_of_.data(), row.distances.data()};
}
} // namespace topomgr
