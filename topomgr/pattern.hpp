#pragma once
#include "topomgr/export.hpp"
#include "topomgr/task_graph.hpp"

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// Messages that all start together, `repeats` times in a row.
struct Phase {
    TaskGraph traffic;
    std::int64_t repeats = 1;
};

/// Traffic in phases, each of which starts when the one before has ended. Immutable.
class TOPOMGR_API Pattern {
public:
    /// One phase.
    Pattern(TaskGraph traffic);
    /// Throws InputError unless there is a phase and all have the same tasks.
    explicit Pattern(std::vector<Phase> phases);

    [[nodiscard]] std::span<const Phase> phases() const { return phases_; }
    /// All phases added up, which is what a mapper takes.
    [[nodiscard]] const TaskGraph& total() const { return total_; }
    /// A copy whose total is change(total()), which may add silent tasks, loads and coordinates.
    [[nodiscard]] Pattern with_tasks(const std::function<TaskGraph(const TaskGraph&)>& change) const;

private:
    std::vector<Phase> phases_;
    TaskGraph total_;
};

/// From "NAME:SHAPE[,bytes=N]". `bytes` (default 1) is the size of a message, or of a collective's vector.
///
///   halo:AxBxC[,wrap=1x1x0]  to both neighbours along every axis
///   shift:N[,by=K]           task i to task i + K
///   transpose:AxB            task (i, j) of an A by B grid to task (j, i) of a B by A grid
///   pencils:AxB              all-to-all along each axis in turn, as in a parallel FFT
///   alltoall:N               every task to every other
///   ring:N                   all-reduce: 2(N - 1) steps of bytes / N to the next task
///   tree:N                   all-reduce: up a binomial tree to task 0 and down again
///   broadcast:N              down that tree only
///   doubling:N               all-reduce by recursive doubling
TOPOMGR_API Pattern parse_pattern(std::string_view text);
} // namespace topomgr
