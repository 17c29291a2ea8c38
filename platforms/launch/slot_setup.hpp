#pragma once
#include "platforms/node/binding/policy.hpp"
#include "topomgr/binding.hpp"

namespace topomgr {
/// A slot's CPUs, and variables that stay within those that the environment has already.
TOPOMGR_API RankSetup setup_of_slot(const BoundNode& node, int place, const BindingPolicy& policy,
                                    const Environment& environment);
} // namespace topomgr
