#include "platforms/networks/fabric/switch_graph.hpp"

#include "topomgr/support/buckets.hpp"
#include "topomgr/support/checked.hpp"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>

#include <map>
#include <mutex>

namespace topomgr {
namespace {
using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                 boost::no_property, std::uint32_t, std::uint32_t>;

/// Calls reach(from, to) for each vertex that a breadth-first search first arrives at.
template <class ColourMap, class Reach>
void search_from(const Graph& graph, std::uint32_t start, ColourMap colours, Reach reach) {
    struct Visitor : boost::default_bfs_visitor {
        Reach* on_reach;
        void tree_edge(Graph::edge_descriptor edge, const Graph& in) const {
            (*on_reach)(source(edge, in), target(edge, in));
        }
    };
    boost::queue<std::uint32_t> queue;
    boost::breadth_first_visit(graph, start, queue, Visitor{{}, &reach}, colours);
}
} // namespace

struct SwitchGraph::Search {
    struct Row {
        std::once_flag once;
        std::vector<std::uint16_t> distances;
    };
    Graph twins;
    std::vector<Row> rows;
    /// Of each set of twins, within its island.
    std::vector<int> indices = {};
    std::vector<int> island_sizes = {};
};

SwitchGraph::SwitchGraph(const Wiring& wiring) : first_arc_{0} {
    const int switches = static_cast<int>(wiring.switches.size());
    std::vector<std::int32_t> start_of_link;
    for (const Wiring::Cable& cable : wiring.cables) {
        start_of_link.insert(start_of_link.end(), {cable.from, cable.to});
    }
    const Buckets links_from(start_of_link, switches);
    for (int at = 0; at < switches; ++at) {
        for (const int link : links_from[at]) {
            if (start_of_link[link ^ 1] != at) {
                arcs_.push_back({start_of_link[link ^ 1], LinkId{link}});
            }
        }
        std::sort(arcs_.begin() + first_arc_.back(), arcs_.end(),
                  [](Arc a, Arc b) { return std::pair(a.to, a.link) < std::pair(b.to, b.link); });
        first_arc_.push_back(static_cast<int>(arcs_.size()));
    }
    find_twins();
    find_islands();
}

SwitchGraph::~SwitchGraph() = default;

void SwitchGraph::find_twins() {
    std::map<std::vector<int>, int> twins_by_neighbours;
    for (int at = 0; at + 1 < std::ssize(first_arc_); ++at) {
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
}

void SwitchGraph::find_islands() {
    const int count = static_cast<int>(search_->rows.size());
    std::vector<int> islands(count);
    std::vector<int>& indices = search_->indices;
    indices.resize(count);
    std::vector colours(count, boost::white_color);
    for (int start = 0; start < count; ++start) {
        if (colours[start] == boost::white_color) {
            int size = 0;
            const auto add = [&](int /*from*/, int twins) {
                islands[twins] = static_cast<int>(search_->island_sizes.size());
                indices[twins] = size++;
            };
            add(start, start);
            search_from(search_->twins, start, colours.data(), add);
            search_->island_sizes.push_back(within_limit(size, fabric_limits::unlike_switches,
                                                         "joined switches that differ in their neighbours"));
        }
    }
    for (const int twins : twins_of_) {
        places_.push_back({islands[twins], indices[twins]});
    }
}

SwitchGraph::DistanceTo SwitchGraph::distance_to(int goal) const {
    Search::Row& row = search_->rows[twins_of_[goal]];
    std::call_once(row.once, [&] {
        const int* const indices = search_->indices.data();
        std::vector colours(search_->island_sizes[island_of(goal)], boost::white_color);
        row.distances.assign(colours.size(), 0);
        search_from(search_->twins, twins_of_[goal],
                    boost::make_iterator_property_map(colours.begin(), indices),
                    [&](int from, int to) { row.distances[indices[to]] = row.distances[indices[from]] + 1; });
        row.distances[places_[goal].index] = 2; // to a twin, through any neighbour
    });
    return {goal, places_.data(), row.distances.data()};
}
} // namespace topomgr
