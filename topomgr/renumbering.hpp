#pragma once
#include "topomgr/cost.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapper.hpp"

#include <span>
#include <vector>

// Giving the processes of a running job new ranks. The process of old rank r runs in slot r, and stays there.
namespace topomgr {
struct Renumbering {
    /// New to old: slot_of(k) is the old rank of the process that takes rank k. It covers every process;
    /// those without a task take the ranks after the last task, in their old order.
    Mapping placement;
    HopCost before;
    HopCost after;
};

/// Task k of the graph is rank k's work. Nothing moves unless that lowers hop-bytes or, failing that, the
/// traffic between nodes or dies.
TOPOMGR_API Renumbering renumber_ranks(const TaskGraph& graph, const Allocation& allocation,
                                       const MapOptions& options = {});

/// An axis of a domain that is to be cut among a grid of ranks.
struct DomainAxis {
    /// Ranks along it; 0 leaves the choice open.
    int ranks = 0;
    /// The traffic across one cut through the whole domain. For a box of cells, 1 over the axis's length.
    double weight = 1;
    bool periodic = true;
};

/// The ranks along each axis, whose product is the number of slots. It maps the grids with the least traffic
/// between nodes, and returns the one with the fewest hop-bytes. Map that grid with weight x ranks on each
/// axis.
TOPOMGR_API std::vector<int> choose_grid(std::span<const DomainAxis> axes, const Allocation& allocation);
} // namespace topomgr
