#pragma once
#include "topomgr/export.hpp"
#include "topomgr/task_graph.hpp"

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace topomgr {
struct Phase;
struct RecordedRun;

/// Traffic in phases: messages, collectives over groups, and computing. Immutable, and cheap to copy.
class TOPOMGR_API Pattern {
public:
    /// One phase. An undirected graph with weights from 1 or 2 to at most 1,000 has no sizes, and each unit
    /// is timed as 1 MiB.
    Pattern(const TaskGraph& traffic);
    /// Throws InputError unless there is a phase and all have the same tasks.
    explicit Pattern(std::vector<Phase> phases);

    [[nodiscard]] int task_count() const { return tasks_.task_count(); }
    [[nodiscard]] const std::vector<Phase>& phases() const;
    /// All phases added up. A library's collective counts as a ring, since its pairs depend on the placement.
    /// Built at the first call, which throws InputError if the pairs are too many.
    [[nodiscard]] const TaskGraph& total() const;
    /// What a mapper takes: total(), but with a sample of the pairs of all-to-alls that have too many.
    [[nodiscard]] const TaskGraph& guide() const;
    /// A copy whose tasks are change(its tasks), which may add silent ones, loads and coordinates.
    [[nodiscard]] Pattern with_tasks(const std::function<TaskGraph(const TaskGraph&)>& change) const;
    /// The tasks' number, loads and coordinates. Its edges mean nothing.
    [[nodiscard]] const TaskGraph& tasks() const { return tasks_; }
    /// A copy that is all the traffic of that run.
    [[nodiscard]] Pattern of_run(const RecordedRun& run) const;
    /// Null unless the traffic was recorded with its times.
    [[nodiscard]] const RecordedRun* run() const { return run_.get(); }

private:
    struct TOPOMGR_LOCAL Shared;
    [[nodiscard]] TOPOMGR_LOCAL const TaskGraph& sum(bool samples) const;

    TaskGraph tasks_;
    std::shared_ptr<Shared> shared_;
    std::shared_ptr<const RecordedRun> run_;
};

/// From "NAME:SHAPE[,KEY=VALUE...]", as in "halo:8x8x8,bytes=4096", or several of those joined by commas.
TOPOMGR_API Pattern parse_pattern(std::string_view text);
} // namespace topomgr
