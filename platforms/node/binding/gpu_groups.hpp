#pragma once
#include "platforms/node/binding/policy.hpp"
#include "topomgr/node_layout.hpp"

#include <vector>

namespace topomgr {
/// Indices into NodeLayout::devices, ascending.
using GpuGroup = std::vector<int>;

/// The sets of closely linked GPUs that a rank may get. They overlap only where the load would otherwise be
/// uneven. Coprocessors stand in on a node without GPUs.
std::vector<GpuGroup> gpu_groups(const NodeLayout& layout, int ranks, const BindingPolicy& policy);
} // namespace topomgr
