#pragma once
#include "topomgr/node_options.hpp"
#include "topomgr/option.hpp"

namespace topomgr {
std::span<const Option<NodeOptions>> node_option_table();

/// False for an option that is not given, a switch that is off, and a count of none.
bool asks_for_something(const Option<NodeOptions>& option, const NodeOptions& options);

/// The allocation with a layout and bindings for each node; unchanged if no layout is given.
Allocation with_node_layouts(const Allocation& allocation, const NodeOptions& options);

bool have_same_cpus(const BoundNode& a, const BoundNode& b);
/// `moved` is `before` with other cores for some slots. On those nodes, GPUs and NICs are chosen again.
Allocation with_devices_near_cores(const Allocation& moved, const Allocation& before,
                                   const NodeOptions& options);

/// The CPUs that the calling thread may run on, ascending.
std::vector<int> local_cpu_binding();

/// The cores that hold these CPUs. CPUs that the layout lacks are dropped; an InputError if all are.
Binding binding_of_cpus(const NodeLayout& layout, std::span<const int> cpus);
} // namespace topomgr
