#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"

#include <vector>

namespace topomgr {
struct Selection {
    /// Positions in the allocation's nodes(), ascending.
    std::vector<int> nodes;
    /// The mean distance between two of them.
    double mean_hops = 0;
    /// No other choice has a lower mean.
    bool is_optimal = false;
};

/// The `count` of the free nodes that are nearest to each other, all on one island. The choice is exact where
/// distances form a hierarchy, and otherwise the best of a bounded search. Throws InputError if no island has
/// so many.
TOPOMGR_API Selection select_compact_nodes(const Allocation& free_nodes, int count);
} // namespace topomgr
