#pragma once
#include "topomgr/topo_manager.hpp"

#include <span>
#include <vector>

// Spanning trees of which a caller needs only a part. As in spanning_tree(), the first of `ranks` is the root
// and one edge enters each node. One also enters each process, and the order of the other ranks plays no
// part.
namespace topomgr {
struct TreeShape {
    /// A rank has at most this many children on other nodes, in other processes of its node, and in its own.
    int fan_out = 4;
    /// A process is a block of this many consecutive ranks.
    int ranks_per_process = 1;
};

struct TreeEdges {
    /// -1 for the root.
    int parent = -1;
    std::vector<int> children;
};

/// Follows only the branch that leads to `rank`, which takes time linear in the ranks.
TOPOMGR_API TreeEdges tree_edges(const TopoManager& job, std::span<const int> ranks, int rank,
                                 TreeShape shape);

/// Reorders all but the root into its subtrees, each with its own root first. Returns where each starts, and
/// then the number of ranks.
TOPOMGR_API std::vector<int> divide_into_subtrees(const TopoManager& job, std::span<int> ranks,
                                                  TreeShape shape);
} // namespace topomgr
