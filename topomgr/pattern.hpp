#pragma once
#include "topomgr/export.hpp"
#include "topomgr/task_graph.hpp"

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace topomgr {
struct Phase;

/// Traffic in phases: messages, collectives over groups, and computing. Immutable, and cheap to copy.
class TOPOMGR_API Pattern {
public:
    /// One phase.
    Pattern(TaskGraph traffic);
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

private:
    struct TOPOMGR_LOCAL Shared;

    TaskGraph tasks_;
    std::shared_ptr<Shared> shared_;
};

/// From "NAME:SHAPE[,KEY=VALUE...]", as in "halo:8x8x8,bytes=4096", or several of those joined by commas.
TOPOMGR_API Pattern parse_pattern(std::string_view text);
} // namespace topomgr
