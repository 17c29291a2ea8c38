#pragma once
#include "mappers/base/points.hpp"
#include "mappers/grid/grid.hpp"

namespace topomgr {
/// Boxes that cover a grid. They are equal, but that the last along an axis may be cut short.
struct Tiling {
    /// The boxes along each axis.
    std::vector<int> counts;
    /// The weight of the edges between boxes.
    double surface = 0;
    /// No box is cut short.
    bool is_even = true;
    /// Not boxes but the tiles of jagged.hpp.
    bool is_jagged = false;
};

/// The weight of the edges in one plane across an axis.
inline double plane_weight(const TaskGrid& grid, std::size_t axis) {
    return grid.axes[axis].weight * static_cast<double>(grid.task_of_cell.size()) / grid.axes[axis].extent;
}

/// The planes that cut an axis into `count` runs.
inline int plane_count(const GridAxis& axis, int count) {
    return axis.periodic && count > 1 ? count : count - 1;
}

/// Tilings by at most `most_tiles` boxes of at most `largest` tasks, least surface first.
std::vector<Tiling> find_tilings(const TaskGrid& grid, Load largest, Load most_tiles);

/// For each task, the sum over axes of value[axis][its box's position along that axis].
Labels label_by_tile(const TaskGrid& grid, const std::vector<Labels>& values);

struct TiledGrid {
    /// The boxes as a grid of their own, numbered by cell.
    TaskGrid tiles;
    Labels tile_of_task;
};
TiledGrid tile_grid(const TaskGrid& grid, const Tiling& tiling);

/// Whether the best boxes of `largest` tasks that fit are far worse than those that would be cut short.
bool are_slivers(const TaskGrid& grid, const std::vector<Tiling>& fitting, Load largest);
/// Each task's number if the heaviest axis counts fastest.
Labels count_along_heaviest(const TaskGrid& grid);

/// Each task's position. Heavy axes are drawn short, so that cuts avoid them.
Points grid_points(const TaskGrid& grid);

} // namespace topomgr
