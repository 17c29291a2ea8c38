#pragma once
#include "topomgr/scoring/resource_graph.hpp"

#include <vector>

namespace topomgr {
/// A link whose traffic partly goes another way, and the bandwidth that it seems to have as a result.
struct Widening {
    ResourceId link;
    double bandwidth;
};

/// Adaptive routing. `loads` holds each resource's bytes on shortest routes, and afterwards what it really
/// carries. A link that would be busy for longer than `least_seconds`, and than everything that cannot be
/// avoided, passes bytes on evenly by way of the other routers of its clique, for as long as that helps.
std::vector<Widening> take_detours(ResourceGraph& graph, double least_seconds, std::vector<double>& loads);
} // namespace topomgr
