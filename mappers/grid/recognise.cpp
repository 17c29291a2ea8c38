#include "mappers/grid/grid.hpp"
#include "mappers/grid/unshuffle.hpp"
#include "topomgr/support/limits.hpp"

#include <algorithm>
#include <map>

namespace topomgr {
namespace {
/// In row-major or column-major order, neighbours differ by a few strides, each of which divides the next.
/// Those with less than `least_part` of the heaviest one's traffic are left out.
std::optional<TaskGrid> grid_in_numbering(const TaskGraph& tasks, double least_part) {
    const Adjacency& rows = tasks.adjacency();
    const int count = tasks.task_count();
    constexpr int samples = 128;
    struct Tally {
        int edges = 0;
        double weight = 0;
    };
    std::map<int, Tally> by_stride;
    Random random(1);
    for (int sample = 0; sample < samples; ++sample) {
        const int task = random.below(count);
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            if (const int stride = std::abs(rows.neighbours[arc] - task); count % stride == 0) {
                ++by_stride[stride].edges;
                by_stride[stride].weight += static_cast<double>(rows.weights[arc]);
            }
        }
    }
    std::vector<std::pair<double, int>> heaviest_first;
    for (const auto& [stride, tally] : by_stride) {
        if (tally.edges >= 0.85 * samples) {
            heaviest_first.emplace_back(-tally.weight, stride);
        }
    }
    std::sort(heaviest_first.begin(), heaviest_first.end());
    Labels strides{count};
    for (const auto& entry : heaviest_first) {
        const int stride = entry.second;
        if (-entry.first >= -least_part * heaviest_first.front().first &&
            std::all_of(strides.begin(), strides.end(),
                        [&](int other) { return std::max(stride, other) % std::min(stride, other) == 0; })) {
            strides.push_back(stride);
        }
    }
    std::sort(strides.begin(), strides.end());
    if (strides.front() != 1) {
        return std::nullopt;
    }
    TaskGrid grid;
    for (std::size_t axis = 0; axis + 1 < strides.size(); ++axis) {
        grid.axes.push_back({strides[axis + 1] / strides[axis]});
    }
    grid.task_of_cell = count_up(count);
    return grid;
}

struct AxisTally {
    int stride = 1;
    std::int64_t steps = 0;
    std::int64_t wraps = 0;
    double weight = 0;
    std::int64_t least = INT64_MAX;
    std::int64_t most = 0;
};

/// Fills in weights and wraps from the edges. False if an axis lacks too many of its edges.
bool weigh(const TaskGraph& tasks, TaskGrid& grid) {
    const Adjacency& rows = tasks.adjacency();
    const int count = tasks.task_count();
    Labels cell_of(count);
    for (int cell = 0; cell < count; ++cell) {
        cell_of[grid.task_of_cell[cell]] = cell;
    }
    std::vector<AxisTally> tallies(grid.axes.size());
    for (std::size_t axis = 1; axis < tallies.size(); ++axis) {
        tallies[axis].stride = tallies[axis - 1].stride * grid.axes[axis - 1].extent;
    }
    for (int task = 0; task < count; ++task) {
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            const int ahead = cell_of[rows.neighbours[arc]] - cell_of[task];
            for (std::size_t axis = 0; axis < tallies.size() && ahead >= tallies[axis].stride; ++axis) {
                AxisTally& tally = tallies[axis];
                const int last = grid.axes[axis].extent - 1;
                if (ahead != tally.stride && ahead != last * tally.stride) {
                    continue;
                }
                const int position = cell_of[task] / tally.stride % (last + 1);
                const bool is_step = ahead == tally.stride && position < last;
                if (is_step || (position == 0 && ahead != tally.stride)) {
                    ++(is_step ? tally.steps : tally.wraps);
                    tally.weight += static_cast<double>(rows.weights[arc]);
                    tally.least = std::min(tally.least, rows.weights[arc]);
                    tally.most = std::max(tally.most, rows.weights[arc]);
                }
            }
        }
    }
    grid.even = true;
    for (std::size_t index = 0; index < tallies.size(); ++index) {
        GridAxis& axis = grid.axes[index];
        const AxisTally& tally = tallies[index];
        const int lines = count / axis.extent;
        if (5 * tally.steps < 4 * std::int64_t{count - lines}) {
            return false;
        }
        axis.periodic = 2 * tally.wraps > lines;
        axis.weight = tally.weight / static_cast<double>(tally.steps + tally.wraps);
        const bool complete = tally.steps == count - lines && tally.wraps == (axis.periodic ? lines : 0);
        axis.least_weight = complete ? tally.least : 0;
        grid.even &= complete && tally.most - tally.least <= tally.least / 8;
        grid.share += tally.weight / static_cast<double>(tasks.total_weight());
    }
    return true;
}

/// Two axes of 2 with one weight are a ring of 4, and fewer axes leave fewer foldings to search.
void join_pairs(TaskGrid& grid) {
    for (std::size_t first = 0; first < grid.axes.size(); ++first) {
        const GridAxis axis = grid.axes[first];
        const auto partner = std::find_if(
            grid.axes.begin() + std::ptrdiff_t(first) + 1, grid.axes.end(), [&](const GridAxis& other) {
                return other.extent == 2 && std::abs(other.weight - axis.weight) <= axis.weight / 8;
            });
        if (axis.extent != 2 || partner == grid.axes.end()) {
            continue;
        }
        const std::size_t second = partner - grid.axes.begin();
        Labels joined(grid.task_of_cell.size());
        for_each_cell(grid, [&](int task, const std::vector<int>& at) {
            int cell = 0;
            for (std::size_t index = at.size(); index-- > 0;) {
                if (index == first) {
                    cell = 4 * cell + 2 * at[second] + (at[first] ^ at[second]);
                } else if (index != second) {
                    cell = cell * grid.axes[index].extent + at[index];
                }
            }
            joined[cell] = task;
        });
        grid.task_of_cell = std::move(joined);
        grid.axes[first] = {4, true, (axis.weight + partner->weight) / 2,
                            std::min(axis.least_weight, partner->least_weight)};
        grid.axes.erase(partner);
    }
}
} // namespace

std::optional<TaskGrid> recognise_grid(const TaskGraph& tasks) {
    if (tasks.edge_count() == 0) {
        return std::nullopt;
    }
    std::optional<TaskGrid> best;
    // A collective on top of a stencil has strides too, which are no axes.
    constexpr double light = 0.05;
    for (int attempt = 0; attempt < 3 && !(best && best->even && best->share > (attempt == 1 ? 0.99 : 0.5));
         ++attempt) {
        std::optional<TaskGrid> grid =
            attempt < 2 ? grid_in_numbering(tasks, attempt * light) : unshuffle_grid(tasks);
        if (grid && weigh(tasks, *grid) && (!best || grid->share > best->share)) {
            best = std::move(grid);
        }
    }
    if (best) {
        join_pairs(*best);
    }
    return best && std::ssize(best->axes) <= limits::axes ? best : std::nullopt;
}
} // namespace topomgr
