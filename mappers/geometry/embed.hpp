#pragma once
#include "mappers/base/points.hpp"

namespace topomgr {
/// Recovers positions from the graph: hop counts from a few far-apart pivots, projected onto their main
/// directions (pivot MDS) and turned so that a box's faces lie along the axes. Flat directions are dropped.
Points embed(const Graph& graph, int dimensions, Random& random);
} // namespace topomgr
