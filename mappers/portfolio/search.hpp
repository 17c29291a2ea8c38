#pragma once
#include "mappers/base/points.hpp"
#include "mappers/grid/grid.hpp"
#include "mappers/refine/refine.hpp"

namespace topomgr {
/// The ways to a first placement that a search may use.
struct Methods {
    bool grid = false;
    bool geometry = false;
    bool multilevel = false;
    bool multisection = false;
};

/// What is known of the graph besides its edges.
struct Hints {
    const TaskGrid* grid = nullptr;
    Points points;
    /// Placements to compete with the methods' own.
    std::vector<Labels> placements;
};

/// Builds first placements by the methods that suit the instance, refines each briefly, and spends the rest
/// of the effort on the best. Work is counted in sweeps, not timed, so threads and teams do not change the
/// result.
Placement search(const Instance& instance, const Hints& hints, Methods methods, const MapOptions& options,
                 Runner& runner);

/// The same as a step of another search, for `work` sweeps: proposals for each vertex of the instance's
/// graph.
Placement search_within(const Instance& instance, const Hints& hints, Methods methods, double work,
                        const Random& random, Runner& runner);
} // namespace topomgr
