#pragma once
#include "mappers/base/graph.hpp"
#include "topomgr/task_graph.hpp"

#include <optional>
#include <utility>

namespace topomgr {
struct GridAxis {
    int extent = 1;
    bool periodic = false;
    /// The mean over its edges.
    double weight = 0;
    /// Of its lightest edge; 0 if any is missing.
    std::int64_t least_weight = 0;
};

/// Tasks that exchange mainly with their neighbours in a grid.
struct TaskGrid {
    std::vector<GridAxis> axes;
    /// The first axis varies fastest.
    Labels task_of_cell;
    /// The part of all traffic that is between neighbours along an axis.
    double share = 0;
    /// Whether each axis has all its edges, at about one weight.
    bool even = false;

    static constexpr double dominant_share = 0.6;
    /// Whether the grid is most of what a mapper needs to know.
    [[nodiscard]] bool is_dominant() const { return even && share > dominant_share; }
};

/// Calls visit(task, coordinates) for every cell in order.
template <class Visit>
void for_each_cell(const TaskGrid& grid, Visit visit) {
    std::vector<int> at(grid.axes.size(), 0);
    for (const int task : grid.task_of_cell) {
        visit(task, std::as_const(at));
        for (std::size_t axis = 0; axis < at.size() && ++at[axis] == grid.axes[axis].extent; ++axis) {
            at[axis] = 0;
        }
    }
}

/// Finds a grid from the tasks' numbering or, failing that, from the edges alone. It sees through diagonals,
/// lighter stray edges, unequal weights and open boundaries.
std::optional<TaskGrid> recognise_grid(const TaskGraph& tasks);
} // namespace topomgr
