#pragma once
#include "platforms/node/binding/policy.hpp"
#include "topomgr/binding.hpp"

#include <vector>

namespace topomgr {
/// Picks `ranks` of the seats, keeping their order, and gives each its GPUs. The result is the best by these
/// aims in turn: GPUs evenly loaded, cores near their GPUs, and ranks spread over cards, memory and caches.
std::vector<Binding> assign_gpus(const NodeLayout& layout, std::vector<Binding> seats, int ranks,
                                 const BindingPolicy& policy);

/// Gives each binding a NIC, if the layout lists any. It minimises the distance from GPUs or cores and, among
/// equals, evens out the load; or the other way round.
void assign_nics(const NodeLayout& layout, const BindingPolicy& policy, std::vector<Binding>& bindings);
} // namespace topomgr
