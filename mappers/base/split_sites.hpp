#pragma once
#include "mappers/base/graph.hpp"
#include "topomgr/support/buckets.hpp"

namespace topomgr {
/// Divides each site's vertices among the parts of that site, cutting few edges. Returns every vertex's part.
/// A vertex whose site is `sites` is left out, and gets part 0.
Labels split_sites(const Graph& graph, const Labels& site_of, int sites, const Buckets& parts_of_site,
                   std::span<const Load> part_capacities, Random& random);
} // namespace topomgr
