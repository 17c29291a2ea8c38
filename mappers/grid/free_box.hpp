#pragma once
#include "mappers/grid/grid.hpp"
#include "topomgr/allocation.hpp"

namespace topomgr {
/// Those of the allocation's nodes, ascending, that fill a box of the machine with just the shape of one of
/// the grid's best tilings. Empty if there is no such box.
Labels find_free_box(const TaskGrid& grid, const Allocation& allocation, const GridMetric& metric);
} // namespace topomgr
