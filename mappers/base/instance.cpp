#include "mappers/base/instance.hpp"

namespace topomgr {
namespace {
template <class Distances>
double cost_by(const Graph& graph, const Distances& distance, const Labels& site_of) {
    double total = 0;
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
        const int site = site_of[vertex];
        // Each edge from both ends, as a branch would cost more than it saves.
        double twice = 0;
        for (const Arc& arc : graph[vertex]) {
            twice += double{arc.weight} * distance(site, site_of[arc.to]);
        }
        total += twice / 2;
        if (!graph.anchors.empty() && graph.anchors[vertex].site != site) {
            total += graph.anchors[vertex].cost;
        }
    }
    return total;
}
} // namespace

double placement_cost(const Instance& instance, const Labels& site_of) {
    const Sites& sites = instance.sites;
    return sites.kind == Sites::Kind::grid   ? cost_by(instance.graph, sites.grid, site_of)
           : sites.kind == Sites::Kind::tree ? cost_by(instance.graph, sites.tree, site_of)
                                             : cost_by(instance.graph, sites.table, site_of);
}

std::vector<Load> site_loads(const Instance& instance, const Labels& site_of) {
    std::vector<Load> held(instance.sites.count, 0);
    for (int vertex = 0; vertex < instance.graph.size(); ++vertex) {
        held[site_of[vertex]] += instance.graph.loads[vertex];
    }
    return held;
}
} // namespace topomgr
