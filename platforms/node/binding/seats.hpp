#pragma once
#include "platforms/node/binding/policy.hpp"
#include "topomgr/binding.hpp"

#include <vector>

/// A *seat* is a set of cores that one rank could have.
namespace topomgr {
/// A seat for each rank, by the policy's shape. InputError if they do not fit.
std::vector<Binding> choose_seats(const NodeLayout& layout, int ranks, const BindingPolicy& policy);

/// At least `ranks` seats to choose from, in core order, cut along the borders of the devices' localities
/// where that leaves enough.
std::vector<Binding> offer_seats(const NodeLayout& layout, int ranks, const BindingPolicy& policy);
} // namespace topomgr
