#include "mappers/grid/unshuffle.hpp"

#include "topomgr/support/limits.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace topomgr {
namespace {
constexpr int most_axis_edges = 2 * limits::axes;
/// That of a 4-dimensional stencil with every diagonal.
constexpr int most_stencil_edges = 80;

std::span<const std::int32_t> neighbours_of(const Adjacency& rows, int task) {
    return {rows.neighbours.data() + rows.offsets[task], rows.neighbours.data() + rows.offsets[task + 1]};
}

/// Near 1 for neighbours along an axis of a stencil with diagonals, and lower for diagonal ones.
double overlap(const Adjacency& rows, int a, int b) {
    const auto ours = neighbours_of(rows, a);
    const auto theirs = neighbours_of(rows, b);
    if (std::max(ours.size(), theirs.size()) > most_stencil_edges) {
        return 0;
    }
    std::size_t shared = 2;
    for (std::size_t i = 0, j = 0; i < ours.size() && j < theirs.size();) {
        const int mine = ours[i];
        const int other = theirs[j];
        shared += mine == other ? 1 : 0;
        i += mine <= other ? 1 : 0;
        j += other <= mine ? 1 : 0;
    }
    return static_cast<double>(shared) / static_cast<double>(ours.size() + theirs.size() + 2 - shared);
}

/// Reads the graph of the edges that pass `Keep` as a product of paths and rings.
template <class Keep>
class ProductWalk {
public:
    ProductWalk(const Adjacency& rows, Keep keep) : rows_(rows), keep_(keep) {}

    std::optional<TaskGrid> run(int origin) {
        const int tasks = static_cast<int>(rows_.offsets.size()) - 1;
        std::vector<std::deque<int>> lines;
        Labels unused = kept(origin);
        std::int64_t cells = 1;
        while (!unused.empty() && unused.size() <= most_axis_edges && cells < tasks) {
            const std::deque<int>& line = lines.emplace_back(line_through(origin, unused.front(), tasks));
            std::erase_if(unused,
                          [&](int task) { return std::find(line.begin(), line.end(), task) != line.end(); });
            cells *= std::ssize(line);
        }
        if (cells != tasks || !unused.empty()) {
            return std::nullopt;
        }
        TaskGrid grid;
        grid.task_of_cell = {origin};
        for (const std::deque<int>& line : lines) {
            if (!extrude(grid, line, origin)) {
                return std::nullopt;
            }
        }
        std::vector<char> seen(tasks, 0);
        const auto repeats = [&](int task) { return std::exchange(seen[task], 1) != 0; };
        return std::any_of(grid.task_of_cell.begin(), grid.task_of_cell.end(), repeats)
                   ? std::nullopt
                   : std::optional(std::move(grid));
    }

private:
    [[nodiscard]] Labels kept(int task) const {
        Labels result;
        for (int arc = rows_.offsets[task]; arc < rows_.offsets[task + 1]; ++arc) {
            if (keep_(task, arc)) {
                result.push_back(rows_.neighbours[arc]);
            }
        }
        return result;
    }

    /// The task other than `corner` that is next to both; -1 if there is none.
    [[nodiscard]] int fourth_corner(int a, int b, int corner) const {
        for (int i = rows_.offsets[a], j = rows_.offsets[b];
             i < rows_.offsets[a + 1] && j < rows_.offsets[b + 1];) {
            const int mine = rows_.neighbours[i];
            const int other = rows_.neighbours[j];
            if (mine == other && mine != corner && keep_(a, i) && keep_(b, j)) {
                return mine;
            }
            i += mine <= other ? 1 : 0;
            j += other <= mine ? 1 : 0;
        }
        return -1;
    }

    /// Going straight on is the one step that makes no square with the last. A ring of 4 is itself a square,
    /// and so comes out as two axes of 2, which is the same graph.
    [[nodiscard]] int straight_on(int before, int here) const {
        for (const int next : kept(here)) {
            if (next != before && fourth_corner(before, next, here) < 0) {
                return next;
            }
        }
        return -1;
    }

    [[nodiscard]] std::deque<int> line_through(int origin, int neighbour, int longest) const {
        std::deque<int> line{origin, neighbour};
        int next = straight_on(origin, neighbour);
        for (; next >= 0 && next != origin && std::ssize(line) <= longest;
             next = straight_on(line.end()[-2], line.back())) {
            line.push_back(next);
        }
        while (next != origin && std::ssize(line) <= longest && (next = straight_on(line[1], line[0])) >= 0) {
            line.push_front(next);
        }
        return line;
    }

    /// Adds an axis: copies the cells so far, which hold `origin`, along a line through it.
    bool extrude(TaskGrid& grid, const std::deque<int>& line, int origin) {
        const int area = static_cast<int>(grid.task_of_cell.size());
        const int length = static_cast<int>(line.size());
        const int start = static_cast<int>(std::find(line.begin(), line.end(), origin) - line.begin());
        Labels cells(std::size_t(area) * length);
        std::copy(grid.task_of_cell.begin(), grid.task_of_cell.end(),
                  cells.begin() + std::ptrdiff_t{start} * area);
        const std::size_t steps_before = steps_.size();
        for (int distance = 1; distance < length; ++distance) {
            const int layer = start + distance < length ? start + distance : length - 1 - distance;
            std::int32_t* const now = cells.data() + std::ptrdiff_t{layer} * area;
            const std::int32_t* const done = now + (layer > start ? -area : area);
            now[origin_cell_] = line[layer];
            for (std::size_t step = 0; step < steps_before; ++step) {
                // Shuffled tasks' rows are all over memory, so ask for them well before they are needed.
                if (step + 16 < steps_before) {
                    __builtin_prefetch(&rows_.offsets[now[steps_[step + 16].first]]);
                    __builtin_prefetch(&rows_.offsets[done[steps_[step + 16].second]]);
                    for (const int task : {now[steps_[step + 8].first], done[steps_[step + 8].second]}) {
                        __builtin_prefetch(rows_.neighbours.data() + rows_.offsets[task]);
                        __builtin_prefetch(rows_.weights.data() + rows_.offsets[task]);
                    }
                }
                const auto [from, to] = steps_[step];
                if ((now[to] = fourth_corner(now[from], done[to], done[from])) < 0) {
                    return false;
                }
            }
        }
        for (std::size_t step = 0; step < steps_before; ++step) {
            steps_[step] = {steps_[step].first + start * area, steps_[step].second + start * area};
        }
        for (int distance = 1; distance < length; ++distance) {
            const int layer = start + distance < length ? start + distance : length - 1 - distance;
            for (int cell = layer * area; cell < (layer + 1) * area; ++cell) {
                steps_.emplace_back(cell + (layer > start ? -area : area), cell);
            }
        }
        origin_cell_ += start * area;
        grid.task_of_cell = std::move(cells);
        grid.axes.push_back({length});
        return true;
    }

    const Adjacency& rows_;
    Keep keep_;
    int origin_cell_ = 0;
    /// Steps between adjacent cells that reach every cell so far from the origin's.
    std::vector<std::pair<int, int>> steps_;
};
} // namespace

std::optional<TaskGrid> unshuffle_grid(const TaskGraph& tasks) {
    const Adjacency& rows = tasks.adjacency();
    // Start from the best connected task, but not from a hub that talks to everyone.
    int origin = 0;
    for (int task = 0; task < tasks.task_count(); ++task) {
        const std::size_t degree = neighbours_of(rows, task).size();
        const std::size_t best = neighbours_of(rows, origin).size();
        origin = degree <= most_stencil_edges && (degree > best || best > most_stencil_edges) ? task : origin;
    }
    std::vector<std::int64_t> weights(rows.weights.begin() + rows.offsets[origin],
                                      rows.weights.begin() + rows.offsets[origin + 1]);
    std::sort(weights.begin(), weights.end(), std::greater<>{});
    weights.push_back(0);
    // The edges along axes are all of them, or else the heaviest down to some clear gap.
    for (int count = std::min(static_cast<int>(weights.size()) - 1, most_axis_edges); count > 0; --count) {
        const auto above = static_cast<double>(weights[count - 1]);
        const auto below = static_cast<double>(weights[count]);
        if (above > 1.2 * below) {
            const auto least = static_cast<std::int64_t>(std::sqrt(above * below)) + 1;
            const auto is_heavy = [&](int /*task*/, int arc) { return rows.weights[arc] >= least; };
            if (auto grid = ProductWalk(rows, is_heavy).run(origin)) {
                return grid;
            }
        }
    }
    double closest = 0;
    for (const int other : neighbours_of(rows, origin)) {
        closest = std::max(closest, overlap(rows, origin, other));
    }
    const auto is_close = [&](int task, int arc) {
        return overlap(rows, task, rows.neighbours[arc]) >= 0.95 * std::min(closest, 0.5);
    };
    return closest > 0 ? ProductWalk(rows, is_close).run(origin) : std::nullopt;
}
} // namespace topomgr
