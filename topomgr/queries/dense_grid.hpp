#pragma once
#include "topomgr/topo_manager.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace topomgr {
/// A job on a hierarchy as a box without holes, for programs that can think only in grids. Every cell holds
/// equally many ranks of one node. The first two axes are the lowest levels at which the job divides evenly,
/// and the third is the rest.
struct DenseGrid {
    std::array<int, 3> extents{1, 1, 1};
    /// Cells follow the hierarchy, with the first axis fastest.
    std::vector<std::int32_t> cell_of_rank;
};

TOPOMGR_API DenseGrid dense_grid(const TopoManager& job);
} // namespace topomgr
