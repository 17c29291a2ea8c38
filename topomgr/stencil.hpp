#pragma once
#include "topomgr/export.hpp"
#include "topomgr/task_graph.hpp"

#include <string_view>

namespace topomgr {
/// An axis of a domain that is to be cut among a grid of ranks.
struct DomainAxis {
    /// Ranks along it; 0 leaves the choice open.
    int ranks = 0;
    /// The traffic across one cut through the whole domain. For a box of cells, 1 over the axis's length.
    double weight = 1;
    bool periodic = true;
};

/// A halo exchange, from text such as "16x16x8" or "16x16x8,wrap=1x1x0,weights=1x1x4". Tasks are numbered as
/// MPI_Cart_create numbers ranks: the last axis varies fastest.
TOPOMGR_API TaskGraph parse_stencil(std::string_view text);
} // namespace topomgr
