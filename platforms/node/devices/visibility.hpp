#pragma once
#include "topomgr/node_layout.hpp"
#include "topomgr/support/environment.hpp"

#include <vector>

namespace topomgr {
/// Gives each accelerator its selector and its ordinal, or the reason that it has none, by its vendor's rules
/// for visibility and order. Accelerators that already have such a reason are unknown to their driver.
/// The devices must be named.
void apply_visibility(NodeLayout& layout, const Environment& environment);

/// Gives the devices the ordinals 0, 1, ...
void number_in_order(const std::vector<Device*>& devices);
/// Likewise for those that HIP's variables leave of the GPUs that ROCr shows. The first variable that is set
/// decides.
void number_for_hip(const std::vector<Device*>& gpus, const Environment& environment);

/// A saved file does not list MIG slices. This splits a card into those that CUDA_VISIBLE_DEVICES names,
/// where it is clear which card they are on.
void add_named_mig_slices(NodeLayout& layout, const Environment& environment);
} // namespace topomgr
