#pragma once
#include "mappers/base/sites.hpp"

namespace topomgr {
/// A graph, and the sites to put it on.
struct Instance {
    const Graph& graph;
    const Sites& sites;
    std::span<const Load> capacities;

    [[nodiscard]] double vertices_per_site() const { return static_cast<double>(graph.size()) / sites.count; }
    /// Whether sites hold enough vertices to have an inside.
    [[nodiscard]] bool is_roomy() const { return vertices_per_site() >= 3; }
};

/// Weight times distance over all edges, plus what anchors charge.
double placement_cost(const Instance& instance, const Labels& site_of);
/// What each site holds.
std::vector<Load> site_loads(const Instance& instance, const Labels& site_of);
} // namespace topomgr
