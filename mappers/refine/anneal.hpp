#pragma once
#include "mappers/base/instance.hpp"
#include "mappers/base/runner.hpp"

namespace topomgr {
struct Cooling {
    /// Proposals per vertex that can move.
    double sweeps = 0;
    /// The share of uphill proposals taken at the start; 0 only goes downhill.
    double heat = 0;
    /// The last temperature over the first.
    double ratio = 0.1;
};

/// Simulated annealing by swaps, and by moves into free room. No site's excess over its capacity grows.
void anneal_swaps(const Instance& instance, const Cooling& cooling, Labels& site_of, Random& random,
                  Runner& runner);

/// Simulated annealing by single moves. Capacity is only a penalty, whose price each site adapts, so vertices
/// flow in chains that no swap could make. Sites end near their capacity, and rebalance() must follow.
void anneal_moves(const Instance& instance, const Cooling& cooling, Labels& site_of, Random& random,
                  Runner& runner);
} // namespace topomgr
