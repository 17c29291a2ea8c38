#pragma once
#include "platforms/node/binding/policy.hpp"
#include "platforms/node/layout/layout_source.hpp"
#include "topomgr/allocation.hpp"

#include <span>

namespace topomgr {
/// The first option about the inside of nodes that asks for something; null if none does.
const Option* first_node_option(const Settings& settings);

/// See bind_slots().
BoundNode bind_node(std::shared_ptr<const NodeLayout> layout, int slots, const BindingPolicy& policy);

/// For ranks whose GPUs others choose: slot k is beside `gpus[k]`, or with more slots, blocks of them beside
/// each. The bindings have no GPUs.
BoundNode bind_beside(const std::vector<int>& gpus, const std::shared_ptr<const NodeLayout>& layout,
                      int slots, BindingPolicy policy);

/// The allocation with a layout and bindings for each node; unchanged if no layout is given.
Allocation with_node_layouts(const Allocation& allocation, const Settings& settings, LayoutSource& source);

/// `moved` is `before` with other cores for some slots. On those nodes, GPUs and NICs are chosen again.
Allocation with_devices_near_cores(const Allocation& moved, const Allocation& before,
                                   const Settings& settings);

/// The cores that hold these CPUs. CPUs that the layout lacks are dropped; an InputError if all are.
Binding binding_of_cpus(const NodeLayout& layout, std::span<const int> cpus);
} // namespace topomgr
