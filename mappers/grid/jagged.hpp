#pragma once
#include "mappers/grid/tiles.hpp"

// Where sizes do not divide, the only boxes that fit may be slivers. Jagged tiles hold equal numbers of tasks
// instead: a cut that falls within a layer has a step in it.
namespace topomgr {
/// As find_tilings(), but only those whose surface, an estimate, is clearly below `to_beat`.
std::vector<Tiling> find_jagged_tilings(const TaskGrid& grid, Load largest, Load most_tiles, double to_beat);

/// As label_by_tile().
Labels label_by_jagged_tile(const TaskGrid& grid, const std::vector<Labels>& values);
} // namespace topomgr
