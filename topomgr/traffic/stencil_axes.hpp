#pragma once
#include "topomgr/stencil.hpp"

#include <cstdint>
#include <vector>

namespace topomgr {
struct StencilAxis {
    int extent = 1;
    bool periodic = true;
    /// Of the edge between two neighbours along this axis.
    std::int64_t weight = 1;
};

/// A halo exchange. Tasks are numbered as MPI_Cart_create numbers ranks: the last axis varies fastest.
/// On a periodic axis of 2 both of a task's neighbours are the same task, so that edge weighs double.
TOPOMGR_API TaskGraph make_stencil(const std::vector<StencilAxis>& axes);
} // namespace topomgr
