#pragma once
#include "mappers/grid/grid.hpp"

namespace topomgr {
/// The extents and cells of a grid in any numbering, found by walking its edges. Weights are not filled in.
std::optional<TaskGrid> unshuffle_grid(const TaskGraph& tasks);
} // namespace topomgr
