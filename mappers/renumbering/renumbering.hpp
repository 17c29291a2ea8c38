#pragma once
#include "topomgr/cost.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapper.hpp"
#include "topomgr/stencil.hpp"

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

/// Collective over `rivals`, who each pass a renumbering of the same graph: the best by the objective or, of
/// equals, the lowest member's.
TOPOMGR_API Renumbering best_renumbering(const Renumbering& own, const TaskGraph& graph,
                                         const Allocation& allocation, const MapOptions& options,
                                         const Team& rivals);

/// The ranks along each axis, whose product is the number of slots. It maps the grids with the least traffic
/// between nodes, and returns the one with the fewest hop-bytes. Map that grid with weight x ranks on each
/// axis.
TOPOMGR_API std::vector<int> choose_grid(std::span<const DomainAxis> axes, const Allocation& allocation);
} // namespace topomgr
