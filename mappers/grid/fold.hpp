#pragma once
#include "mappers/base/sites.hpp"
#include "mappers/grid/grid.hpp"

namespace topomgr {
struct Folding {
    Labels site_of;
    /// Of the edges along the grid's axes.
    double cost = 0;
    /// Its cost over that of the best tiles all one hop apart, so 1 leaves nothing to gain. Infinite if sites
    /// are left partly empty, since shapes other than boxes may then do better.
    double stretch = INFINITY;
};

/// Gives each site one tile, and winds each axis of tiles through one or more axes of the machine. Empty
/// unless the sites fill a box of a grid, and some tiling fits it. `capacities` count tasks.
std::optional<Folding> fold_grid(const TaskGrid& grid, const Sites& sites, std::span<const Load> capacities);

/// Shifts or mirrors a folding's sites so that `task` is at `site`, along each axis where all then still fit
/// the box. Its cost stays the same.
void slide_folding(const Sites& sites, int task, int site, Labels& site_of);
} // namespace topomgr
