#include "mappers/grid/jagged.hpp"

#include <algorithm>

namespace topomgr {
namespace {
double jagged_surface(const TaskGrid& grid, const std::vector<int>& counts) {
    double surface = 0;
    for (std::size_t axis = 0; axis < counts.size(); ++axis) {
        double longest_side = 1;
        for (std::size_t other = 0; other < counts.size(); ++other) {
            const double side = static_cast<double>(grid.axes[other].extent) / counts[other];
            longest_side = other == axis ? longest_side : std::max(longest_side, side);
        }
        const double steps = grid.axes[axis].extent % counts[axis] == 0 ? 0 : 1.5 / longest_side;
        surface += plane_count(grid.axes[axis], counts[axis]) * plane_weight(grid, axis) * (1 + steps);
    }
    return surface;
}

/// Adds each way to share `tiles` out among the axes that `counts` lacks, until `tries` run out.
void factorise(const TaskGrid& grid, Load tiles, std::vector<int>& counts, int& tries,
               std::vector<Tiling>& found) {
    if (counts.size() == grid.axes.size()) {
        if (tiles == 1) {
            found.push_back({.counts = counts,
                             .surface = jagged_surface(grid, counts),
                             .is_even = false,
                             .is_jagged = true});
        }
        return;
    }
    const Load most = std::min<Load>(tiles, grid.axes[counts.size()].extent);
    for (int count = 1; count <= most && --tries > 0; ++count) {
        if (tiles % count == 0) {
            counts.push_back(count);
            factorise(grid, tiles / count, counts, tries, found);
            counts.pop_back();
        }
    }
}
} // namespace

std::vector<Tiling> find_jagged_tilings(const TaskGrid& grid, Load largest, Load most_tiles, double to_beat) {
    if (largest <= 1) {
        return {};
    }
    const Load fewest = (std::ssize(grid.task_of_cell) - 1) / largest + 1;
    std::vector<Tiling> found;
    std::vector<int> counts;
    int tries = 200'000;
    // The fewest may be a prime.
    constexpr int most_extra = 8;
    for (Load tiles = fewest; tiles <= std::min(most_tiles, fewest + most_extra); ++tiles) {
        factorise(grid, tiles, counts, tries, found);
    }
    std::erase_if(found, [&](const Tiling& tiling) {
        const auto divides = [](int count, const GridAxis& axis) { return axis.extent % count == 0; };
        return tiling.surface >= 0.95 * to_beat ||
               std::equal(tiling.counts.begin(), tiling.counts.end(), grid.axes.begin(), divides);
    });
    std::ranges::stable_sort(found, {}, &Tiling::surface);
    return found;
}

Labels label_by_jagged_tile(const TaskGrid& grid, const std::vector<Labels>& values) {
    std::vector<int> counts;
    for (const Labels& along : values) {
        counts.push_back(static_cast<int>(along.size()));
    }
    // Axes that divide go first, while their cuts can still be flat.
    Labels axes = count_up(static_cast<int>(counts.size()));
    std::stable_partition(axes.begin(), axes.end(),
                          [&](int axis) { return grid.axes[axis].extent % counts[axis] == 0; });
    Labels cell_strides{1};
    Labels tile_strides{1};
    for (std::size_t axis = 0; axis < counts.size(); ++axis) {
        cell_strides.push_back(cell_strides.back() * grid.axes[axis].extent);
        tile_strides.push_back(tile_strides.back() * counts[axis]);
    }
    const int cells = cell_strides.back();
    Labels tile_of(cells, 0);
    for (const int axis : axes) {
        std::vector<Load> sizes(tile_strides.back(), 0);
        for (const int tile : tile_of) {
            ++sizes[tile];
        }
        std::vector<Load> passed(sizes.size(), 0);
        for (int layer = 0; layer < cell_strides[axis + 1]; layer += cell_strides[axis]) {
            for (int row = layer; row < cells; row += cell_strides[axis + 1]) {
                for (const int task : std::span(grid.task_of_cell).subspan(row, cell_strides[axis])) {
                    std::int32_t& tile = tile_of[task];
                    const Load step = passed[tile]++ * counts[axis] / sizes[tile];
                    tile += static_cast<int>(step) * tile_strides[axis];
                }
            }
        }
    }
    Labels value_of_tile(tile_strides.back(), 0);
    for (int tile = 0; tile < tile_strides.back(); ++tile) {
        for (std::size_t axis = 0; axis < counts.size(); ++axis) {
            value_of_tile[tile] += values[axis][tile / tile_strides[axis] % counts[axis]];
        }
    }
    return gather(value_of_tile, tile_of);
}
} // namespace topomgr
