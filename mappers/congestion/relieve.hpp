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
    /// Whether adapters and the links between GPUs count, or only the network's links.
    bool has_adapters = false;
    /// The resources that it may visit, by relief_work().
    double work = 0;
};

/// Work that takes about as long as the search for hop-bytes does at that effort.
double relief_work(const Graph& graph, Effort effort);

/// Anneals on the real routes: first whole nodes' contents, then single tasks. `slot_of` is valid, and within
/// the problem's room. It stays as it is where routing the traffic would use up much of the work.
void relieve_congestion(const Problem& problem, const Relief& relief, Labels& slot_of, Random& random,
                        Runner& runner);
} // namespace topomgr
