#pragma once
#include "mappers/base/problem.hpp"
#include "mappers/base/runner.hpp"

namespace topomgr {
/// What relieve_congestion() lowers: the sum over phases of the busiest resource's time.
struct Relief {
    static constexpr int most_phases = 32;

    const TimeModel& model;
    /// Each with the problem's tasks.
    std::vector<TaskGraph> phases;
    /// Whether a node's injection counts, or only the network's links.
    bool has_adapters = false;
    Effort effort = Effort::normal;
};

/// Anneals on the real routes: first whole nodes' contents, then single tasks. `slot_of` is valid, and within
/// the problem's room.
void relieve_congestion(const Problem& problem, const Relief& relief, Labels& slot_of, Random& random,
                        Runner& runner);
} // namespace topomgr
