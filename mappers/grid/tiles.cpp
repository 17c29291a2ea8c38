#include "mappers/grid/tiles.hpp"

#include "mappers/grid/jagged.hpp"

#include <algorithm>

namespace topomgr {
std::vector<Tiling> find_tilings(const TaskGrid& grid, Load largest, Load most_tiles) {
    struct Partial {
        Tiling tiling;
        Load volume = 1;
        Load tiles = 1;
    };
    constexpr std::size_t widest = 4096;
    std::vector<Partial> partials(1);
    for (std::size_t index = 0; index < grid.axes.size(); ++index) {
        const GridAxis& axis = grid.axes[index];
        std::vector<Partial> longer;
        for (int side = static_cast<int>(std::min<Load>(axis.extent, largest)); side > 0; --side) {
            const int count = (axis.extent - 1) / side + 1;
            side = (axis.extent - 1) / count + 1;
            for (const Partial& partial : partials) {
                const Load volume = partial.volume * side;
                if (volume <= largest && partial.tiles * count <= most_tiles) {
                    Tiling& tiling =
                        longer.emplace_back(Partial{partial.tiling, volume, partial.tiles * count}).tiling;
                    tiling.counts.push_back(count);
                    tiling.is_even &= count * side == axis.extent;
                    tiling.surface += plane_count(axis, count) * plane_weight(grid, index);
                }
            }
        }
        std::stable_sort(longer.begin(), longer.end(), [](const Partial& a, const Partial& b) {
            return a.tiling.surface < b.tiling.surface;
        });
        longer.resize(std::min(longer.size(), widest));
        partials = std::move(longer);
    }
    std::vector<Tiling> tilings;
    tilings.reserve(partials.size());
    for (Partial& partial : partials) {
        tilings.push_back(std::move(partial.tiling));
    }
    return tilings;
}

Labels label_by_tile(const TaskGrid& grid, const std::vector<Labels>& values) {
    Labels of_cell{0};
    for (std::size_t axis = 0; axis < values.size(); ++axis) {
        const std::size_t area = of_cell.size();
        const std::size_t side = (grid.axes[axis].extent - 1) / values[axis].size() + 1;
        of_cell.resize(area * grid.axes[axis].extent);
        for (std::size_t layer = grid.axes[axis].extent; layer-- > 0;) {
            const int value = values[axis][layer / side];
            for (std::size_t cell = 0; cell < area; ++cell) {
                of_cell[layer * area + cell] = of_cell[cell] + value;
            }
        }
    }
    Labels of_task(of_cell.size());
    for (std::size_t cell = 0; cell < of_cell.size(); ++cell) {
        of_task[grid.task_of_cell[cell]] = of_cell[cell];
    }
    return of_task;
}

TiledGrid tile_grid(const TaskGrid& grid, const Tiling& tiling) {
    TiledGrid tiled;
    std::vector<Labels> cell_offsets;
    int cells = 1;
    for (const int count : tiling.counts) {
        Labels& offsets = cell_offsets.emplace_back(count);
        std::generate(offsets.begin(), offsets.end(), [&, next = 0]() mutable { return cells * next++; });
        cells *= count;
    }
    for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
        if (const int count = tiling.counts[axis]; count > 1) {
            tiled.tiles.axes.push_back(
                {count, grid.axes[axis].periodic, plane_weight(grid, axis) * count / cells});
        }
    }
    tiled.tiles.task_of_cell = count_up(cells);
    tiled.tiles.share = grid.share;
    tiled.tile_of_task =
        tiling.is_jagged ? label_by_jagged_tile(grid, cell_offsets) : label_by_tile(grid, cell_offsets);
    return tiled;
}

bool are_slivers(const TaskGrid& grid, const std::vector<Tiling>& fitting, Load largest) {
    constexpr double clearly_less = 0.8;
    return !fitting.empty() &&
           find_tilings(grid, largest, INT32_MAX).front().surface < clearly_less * fitting.front().surface;
}

Labels count_along_heaviest(const TaskGrid& grid) {
    Labels lightest_first = count_up(static_cast<int>(grid.axes.size()));
    std::ranges::stable_sort(lightest_first, {}, [&](int axis) { return grid.axes[axis].weight; });
    Labels numbers(grid.task_of_cell.size());
    for_each_cell(grid, [&](int task, const std::vector<int>& at) {
        for (const int axis : lightest_first) {
            numbers[task] = numbers[task] * grid.axes[axis].extent + at[axis];
        }
    });
    return numbers;
}

Points grid_points(const TaskGrid& grid) {
    Points points(grid.axes.size(), std::vector<float>(grid.task_of_cell.size()));
    // A slight tilt makes a cut within one layer take whole rows of it.
    for_each_cell(grid, [&](int task, const std::vector<int>& at) {
        for (std::size_t axis = 0; axis < at.size(); ++axis) {
            double tilt = 0;
            for (std::size_t other = 0; other < at.size(); ++other) {
                tilt = other == axis ? tilt : (tilt + at[other]) / grid.axes[other].extent;
            }
            points[axis][task] = static_cast<float>((at[axis] + tilt / 8) / grid.axes[axis].weight);
        }
    });
    return points;
}
} // namespace topomgr
