#pragma once
#include "mappers/refine/anneal.hpp"

namespace topomgr {
/// A placement that is within capacity as far as rebalance() can make it.
struct Placement {
    Labels site_of;
    double cost = INFINITY;

    /// Takes the other if it is cheaper.
    void keep_better(Placement&& other) {
        if (other.cost < cost || site_of.empty()) {
            *this = std::move(other);
        }
    }
};

/// Puts pinned vertices where they belong, rebalances and prices the result.
Placement settle(const Instance& instance, Labels site_of);

/// One annealing run of about `sweeps` proposals per vertex. `gentleness` counts from 0, which melts the fine
/// structure, to gentlest, which barely disturbs it. It may come back worse than it started.
Placement anneal(const Instance& instance, Labels site_of, double sweeps, int gentleness, Random& random,
                 Runner& runner);
inline constexpr int gentlest = 3;

/// For a first placement, which may be over capacity: one annealing run, unless just settling it is cheaper.
Placement anneal_or_keep(const Instance& instance, Labels site_of, double sweeps, Random& random,
                         Runner& runner);

/// Finds by short runs the most heat that the placement gains from, then spends the other sweeps on that.
/// It never gets worse.
void refine(const Instance& instance, Placement& placement, double sweeps, Random& random, Runner& runner);
} // namespace topomgr
