#include "mappers/base/instance.hpp"

namespace topomgr {
double placement_cost(const Instance& instance, const Labels& site_of) {
    const Graph& graph = instance.graph;
    double total = 0;
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
        const int site = site_of[vertex];
        for (const Arc& arc : graph[vertex]) {
            if (site < site_of[arc.to]) {
                total += double{arc.weight} * instance.sites.distance(site, site_of[arc.to]);
            }
        }
        if (!graph.anchors.empty() && graph.anchors[vertex].site != site) {
            total += graph.anchors[vertex].cost;
        }
    }
    return total;
}

std::vector<Load> site_loads(const Instance& instance, const Labels& site_of) {
    std::vector<Load> held(instance.sites.count, 0);
    for (int vertex = 0; vertex < instance.graph.size(); ++vertex) {
        held[site_of[vertex]] += instance.graph.loads[vertex];
    }
    return held;
}
} // namespace topomgr
