#pragma once
#include "platforms/node/binding/policy.hpp"
#include "topomgr/binding.hpp"

#include <vector>

/// A *seat* is a set of cores that one rank could have.
namespace topomgr {
/// A seat for each rank, by the policy's shape. InputError if they do not fit.
std::vector<Binding> choose_seats(const NodeLayout& layout, int ranks, const BindingPolicy& policy);

/// A seat for each rank, chosen together with its GPUs.
std::vector<Binding> seats_near_gpus(const NodeLayout& layout, int ranks, const BindingPolicy& policy);
} // namespace topomgr
