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

/// Tidy rows with both arcs of each edge.
Adjacency to_rows(int tasks, std::span<const Edge> edges) {
    require_task_count(tasks);
    within_limit(std::ssize(edges), limits::edges, "edges");
    Adjacency rows;
    rows.offsets.assign(tasks + 1, 0);
    for (const Edge& edge : edges) {
        require_valid(edge.from, edge.to, edge.weight, tasks);
        ++rows.offsets[edge.from + 1];
        ++rows.offsets[edge.to + 1];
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
        add(edge.to, edge.from, edge.weight);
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

/// For each arc, the sum of the edges along it. The edges are taken row by row, which spares a search in a
/// row that is not in the cache for each.
std::vector<std::int64_t> sum_by_arc(const Adjacency& rows, std::span<const Edge> edges) {
    const int tasks = row_count(rows);
    within_limit(std::ssize(edges), limits::edges, "edges");
    std::vector<std::int32_t> ends(tasks + 1, 0);
    for (const Edge& edge : edges) {
        require_valid(edge.from, edge.to, edge.weight, tasks);
        ++ends[edge.from + 1];
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<std::int32_t> by_row(edges.size());
    for (std::int32_t index = 0; index < std::ssize(edges); ++index) {
        by_row[ends[edges[index].from]++] = index;
    }
    std::vector<std::int64_t> sums(rows.neighbours.size(), 0);
    std::vector<std::int32_t> arc_to(tasks, -1);
    for (int task = 0, at = 0; task < tasks; ++task) {
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            arc_to[rows.neighbours[arc]] = arc;
        }
        for (; at < ends[task]; ++at) {
            constexpr std::size_t ahead = 32; // enough to hide the memory's latency
            __builtin_prefetch(&edges[by_row[std::min(at + ahead, edges.size() - 1)]]);
            const Edge& edge = edges[by_row[at]];
            if (const int arc = arc_to[edge.to]; arc >= rows.offsets[task]) {
                sums[arc] = checked_add(sums[arc], edge.weight, total_traffic);
            }
        }
    }
    return sums;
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
    return TaskGraph(to_rows(tasks, edges));
}

TaskGraph TaskGraph::from_sends(int tasks, std::span<const Edge> sends) {
    TaskGraph graph = from_edges(tasks, sends);
    graph.sent_ = std::make_shared<const std::vector<std::int64_t>>(sum_by_arc(*graph.rows_, sends));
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

TaskGraph TaskGraph::with_message_counts(std::span<const Edge> counts) const {
    std::vector<Edge> both_ways;
    for (const Edge& edge : is_directed() ? std::span<const Edge>{} : counts) {
        both_ways.insert(both_ways.end(), {edge, {edge.to, edge.from, edge.weight}});
    }
    std::vector<std::int64_t> by_arc = sum_by_arc(*rows_, is_directed() ? counts : both_ways);
    std::ranges::transform(by_arc, sent(), by_arc.begin(), [](std::int64_t count, std::int64_t bytes) {
        return bytes > 0 ? std::max<std::int64_t>(count, 1) : 0;
    });
    TaskGraph copy = *this;
    copy.message_counts_ = std::make_shared<const decltype(by_arc)>(std::move(by_arc));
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

std::span<const std::int64_t> TaskGraph::message_counts() const {
    return message_counts_ ? std::span(*message_counts_) : std::span<const std::int64_t>{};
}

std::span<const std::int64_t> TaskGraph::loads() const {
    return loads_ ? std::span(*loads_) : std::span<const std::int64_t>{};
}

std::span<const double> TaskGraph::coordinates() const {
    return coordinates_ ? std::span(*coordinates_) : std::span<const double>{};
}
} // namespace topomgr
