#pragma once
#include "topomgr/export.hpp"
#include "topomgr/topo_manager.hpp"

#include <optional>
#include <span>
#include <vector>

// Arrangements of ranks for collectives and for dividing a job. All are computed locally, with the same
// result on every rank. `ranks` holds no rank twice.
namespace topomgr {
enum class Level {
    die,
    package,
    node,
    /// On a switched fabric, the leaf switch.
    router,
    /// A dragonfly's group, or a fat-tree's pod. A torus has none.
    group,
    leaf_switch = router
};

/// A number, not negative, that exactly the ranks of one die, node and so on share. Empty for a rank that is
/// bound across several. An InputError if the job has no such level.
TOPOMGR_API std::optional<int> group_of(const TopoManager& job, int rank, Level level);

enum class Cut {
    /// Sizes differ by at most one rank, the larger first.
    equal_sizes,
    /// No node is divided, unless there are fewer nodes than parts.
    whole_nodes
};

/// Divides ranks into compact parts, by halving along the longest extent or the network's hierarchy.
TOPOMGR_API std::vector<std::vector<int>>
compact_partitions(const TopoManager& job, std::span<const int> ranks, int parts, Cut cut = Cut::equal_sizes);
/// The same into parts of these sizes, which add up to the number of ranks.
TOPOMGR_API std::vector<std::vector<int>>
compact_partitions(const TopoManager& job, std::span<const int> ranks, std::span<const int> sizes);

/// The parent of each of `ranks`, and -1 for the first, which is the root. One edge enters each node. A rank
/// has at most `fan_out` children on other nodes, and as many on its own.
TOPOMGR_API std::vector<int> spanning_tree(const TopoManager& job, std::span<const int> ranks,
                                           int fan_out = 4);

/// The ranks in a short cycle that enters each node once, and on a hierarchy each switch and group once.
TOPOMGR_API std::vector<int> ring_order(const TopoManager& job, std::span<const int> ranks);

/// The ranks along a Hilbert curve through the machine's coordinates; on a hierarchy, in its order.
TOPOMGR_API std::vector<int> curve_order(const TopoManager& job, std::span<const int> ranks);
} // namespace topomgr
