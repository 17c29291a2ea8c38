#include "topomgr/task_graph.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/traffic/weight_mismatch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace topomgr {
namespace {
constexpr const char* total_traffic = "the total traffic";

int row_count(const Adjacency& rows) {
    return static_cast<int>(rows.offsets.size()) - 1;
}

void require_task_count(std::int64_t tasks) {
    if (tasks < 1) {
        fail("a task graph needs at least 1 task, got {}", tasks);
    }
    within_limit(tasks, limits::ranks, "tasks");
}

void require_valid(int from, int to, std::int64_t weight, int tasks) {
    if (from < 0 || from >= tasks || to < 0 || to >= tasks) {
        fail("edge {} to {} leaves the tasks 0..{}", from, to, tasks - 1);
    }
    if (weight < 0) {
        fail("edge {} to {} has the negative weight {}", from, to, weight);
    }
}

/// Sorts each row, adds up repeated arcs, and drops self arcs and arcs of weight 0.
void tidy(Adjacency& rows) {
    const int tasks = row_count(rows);
    std::vector<std::pair<std::int32_t, std::int64_t>> row;
    int kept = 0;
    for (int task = 0, begin = 0; task < tasks; ++task) {
        const int end = rows.offsets[task + 1];
        bool untouched = kept == begin;
        for (int arc = begin, previous = -1; arc < end; previous = rows.neighbours[arc++]) {
            const int other = rows.neighbours[arc];
            untouched &= (other > previous) & (other < tasks) & (other != task) & (rows.weights[arc] > 0);
        }
        if (untouched) {
            kept = begin = end;
            continue;
        }
        row.clear();
        for (int arc = begin; arc < end; ++arc) {
            require_valid(task, rows.neighbours[arc], rows.weights[arc], tasks);
            if (rows.neighbours[arc] != task && rows.weights[arc] > 0) {
                row.emplace_back(rows.neighbours[arc], rows.weights[arc]);
            }
        }
        std::sort(row.begin(), row.end());
        int previous = -1;
        for (const auto& [other, weight] : row) {
            if (other == previous) {
                rows.weights[kept - 1] = checked_add(rows.weights[kept - 1], weight, total_traffic);
            } else {
                rows.neighbours[kept] = previous = other;
                rows.weights[kept++] = weight;
            }
        }
        rows.offsets[task + 1] = kept;
        begin = end;
    }
    rows.neighbours.resize(kept);
    rows.weights.resize(kept);
}

/// Tidy rows with an arc per edge, and its reverse too if `both_ways`.
Adjacency to_rows(int tasks, std::span<const Edge> edges, bool both_ways) {
    require_task_count(tasks);
    within_limit(std::ssize(edges), limits::edges, "edges");
    Adjacency rows;
    rows.offsets.assign(tasks + 1, 0);
    for (const Edge& edge : edges) {
        require_valid(edge.from, edge.to, edge.weight, tasks);
        ++rows.offsets[edge.from + 1];
        rows.offsets[edge.to + 1] += both_ways ? 1 : 0;
    }
    std::partial_sum(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
    rows.neighbours.resize(rows.offsets.back());
    rows.weights.resize(rows.offsets.back());
    std::vector<std::int32_t> next(rows.offsets);
    const auto add = [&](int from, int to, std::int64_t weight) {
        rows.neighbours[next[from]] = to;
        rows.weights[next[from]++] = weight;
    };
    for (const Edge& edge : edges) {
        add(edge.from, edge.to, edge.weight);
        if (both_ways) {
            add(edge.to, edge.from, edge.weight);
        }
    }
    tidy(rows);
    return rows;
}

/// Whether tidy() would change nothing and every arc has its reverse. In such rows the arcs into a task are
/// met in the order of that task's own row, so each arc is checked once: directly, or as another's reverse.
bool is_tidy_and_symmetric(const Adjacency& rows) {
    const int tasks = row_count(rows);
    std::vector<std::int32_t> next(rows.offsets);
    for (int task = 0; task < tasks; ++task) {
        const int end = rows.offsets[task + 1];
        for (int arc = next[task], previous = task; arc < end; previous = rows.neighbours[arc++]) {
            const int other = rows.neighbours[arc];
            if (other <= previous || other >= tasks || rows.weights[arc] <= 0) {
                return false;
            }
            const int back = next[other]++;
            if (back >= rows.offsets[other + 1] || rows.neighbours[back] != task ||
                rows.weights[back] != rows.weights[arc]) {
                return false;
            }
        }
    }
    return true;
}

/// The weight of an arc in tidy rows, or 0.
std::int64_t weight_of(const Adjacency& rows, int from, int to) {
    const auto end = rows.neighbours.begin() + rows.offsets[from + 1];
    const auto found = std::lower_bound(rows.neighbours.begin() + rows.offsets[from], end, to);
    return found != end && *found == to ? rows.weights[found - rows.neighbours.begin()] : 0;
}

std::vector<Edge> each_edge_once(const Adjacency& rows) {
    std::vector<Edge> edges;
    for (int task = 0; task < row_count(rows); ++task) {
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            const int other = rows.neighbours[arc];
            const std::int64_t back = weight_of(rows, other, task);
            if (back != 0 && back != rows.weights[arc]) {
                throw WeightMismatch(
                    fmt::format("the edge weighs {} at one end and {} at the other", rows.weights[arc], back),
                    task, other);
            }
            if (back == 0 || task < other) {
                edges.push_back({task, other, rows.weights[arc]});
            }
        }
    }
    return edges;
}
} // namespace

TaskGraph::TaskGraph(Adjacency symmetric_rows)
    : rows_(std::make_shared<const Adjacency>(std::move(symmetric_rows))) {
    __extension__ unsigned __int128 both_ends = 0;
    for (const std::int64_t weight : rows_->weights) {
        both_ends += static_cast<std::uint64_t>(weight);
    }
    if ((both_ends >> 64) != 0) {
        fail("{} would not fit in 63 bits; scale the values down", total_traffic);
    }
    total_weight_ = static_cast<std::int64_t>(both_ends / 2);
}

TaskGraph TaskGraph::from_edges(int tasks, std::span<const Edge> edges) {
    return TaskGraph(to_rows(tasks, edges, true));
}

TaskGraph TaskGraph::from_sends(int tasks, std::span<const Edge> sends) {
    TaskGraph graph = from_edges(tasks, sends);
    const Adjacency directed = to_rows(tasks, sends, false);
    const Adjacency& pairs = graph.adjacency();
    std::vector<std::int64_t> sent(pairs.weights.size(), 0);
    for (int task = 0; task < tasks; ++task) {
        int arc = pairs.offsets[task];
        for (int send = directed.offsets[task]; send < directed.offsets[task + 1]; ++send) {
            while (pairs.neighbours[arc] != directed.neighbours[send]) {
                ++arc;
            }
            sent[arc] = directed.weights[send];
        }
    }
    graph.sent_ = std::make_shared<const decltype(sent)>(std::move(sent));
    return graph;
}

TaskGraph TaskGraph::from_adjacency(Adjacency rows) {
    require_task_count(std::ssize(rows.offsets) - 1);
    if (rows.offsets.front() != 0 || !std::is_sorted(rows.offsets.begin(), rows.offsets.end()) ||
        rows.offsets.back() != std::ssize(rows.neighbours) || rows.weights.size() != rows.neighbours.size()) {
        fail("row offsets must rise from 0 to the number of neighbours, which each need a weight");
    }
    if (!is_tidy_and_symmetric(rows)) {
        tidy(rows);
        if (!is_tidy_and_symmetric(rows)) {
            return from_edges(row_count(rows), each_edge_once(rows));
        }
    }
    return TaskGraph(std::move(rows));
}

TaskGraph TaskGraph::with_loads(std::vector<std::int64_t> loads) const {
    if (std::ssize(loads) != task_count()) {
        fail("{} for {}", counted(std::ssize(loads), "load"), counted(task_count(), "task"));
    }
    std::int64_t total = 0;
    for (const std::int64_t load : loads) {
        if (load < 0) {
            fail("a task has the negative load {}", load);
        }
        total = checked_add(total, load, "the total load");
    }
    TaskGraph copy = *this;
    const bool all_one = std::count(loads.begin(), loads.end(), 1) == task_count();
    copy.loads_ = all_one ? nullptr : std::make_shared<const decltype(loads)>(std::move(loads));
    return copy;
}

TaskGraph TaskGraph::with_coordinates(int dimensions, std::vector<double> coordinates) const {
    if (dimensions < 1 || std::ssize(coordinates) != std::int64_t{dimensions} * task_count()) {
        fail("{} for {} in {}", counted(std::ssize(coordinates), "coordinate"), counted(task_count(), "task"),
             counted(dimensions, "dimension"));
    }
    within_limit(dimensions, limits::axes, "dimensions");
    if (!std::all_of(coordinates.begin(), coordinates.end(), [](double x) { return std::isfinite(x); })) {
        fail("task coordinates must be finite");
    }
    TaskGraph copy = *this;
    copy.dimensions_ = dimensions;
    copy.coordinates_ = std::make_shared<const decltype(coordinates)>(std::move(coordinates));
    return copy;
}

TaskGraph TaskGraph::with_task_count(int tasks) const {
    require_task_count(tasks);
    if (tasks < task_count()) {
        fail("the traffic has {} tasks, which is more than {}", task_count(), tasks);
    }
    TaskGraph copy = *this;
    Adjacency rows = *rows_;
    rows.offsets.resize(tasks + 1, rows_->offsets.back());
    copy.rows_ = std::make_shared<const Adjacency>(std::move(rows));
    if (loads_) {
        std::vector<std::int64_t> padded = *loads_;
        padded.resize(tasks, 1);
        copy = copy.with_loads(std::move(padded));
    }
    if (coordinates_) {
        std::vector<double> padded = *coordinates_;
        padded.resize(std::size_t(tasks) * dimensions_, 0);
        copy = copy.with_coordinates(dimensions_, std::move(padded));
    }
    return copy;
}

std::span<const std::int64_t> TaskGraph::loads() const {
    return loads_ ? std::span(*loads_) : std::span<const std::int64_t>{};
}

std::span<const double> TaskGraph::coordinates() const {
    return coordinates_ ? std::span(*coordinates_) : std::span<const double>{};
}
} // namespace topomgr
