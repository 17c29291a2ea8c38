#include "platforms/node/binding/node_options.hpp"

#include "platforms/discovery/job_hosts.hpp"
#include "platforms/node/binding/device_assignment.hpp"
#include "platforms/node/binding/option_values.hpp"
#include "platforms/node/binding/seats.hpp"
#include "platforms/node/layout/layout_source.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/cpu_sets.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace topomgr {
namespace {
/// With GPUs, this also picks `slots` of the bindings, if there are more.
void assign_devices(BoundNode& node, int slots, const BindingPolicy& policy) {
    for (Binding& binding : node.bindings) {
        binding.gpus.clear();
    }
    if (policy.gpus_per_rank > 0) {
        node.bindings = assign_gpus(*node.layout, std::move(node.bindings), slots, policy);
    }
    assign_nics(*node.layout, policy, node.bindings);
}
} // namespace

bool asks_for_something(const Option<NodeOptions>& option, const NodeOptions& options) {
    const std::string& value = options.*option.field;
    if (option.value_name.empty()) {
        return parse_switch(option.name, value);
    }
    const bool zero_is_none =
        option.field == &NodeOptions::gpus_per_rank || option.field == &NodeOptions::reserve_cores;
    return !value.empty() && !(zero_is_none && value == "0");
}

std::span<const Option<NodeOptions>> node_option_table() {
    using Of = NodeOptions;
    static constexpr std::array<Option<NodeOptions>, 17> table{{
        {"node-layout", "LAYOUT",
         "local, an hwloc XML file, a folder of HOST.xml, 'pack:2 core:8 pu:2', xe6-interlagos, "
         "xe6-magnycours or xk7",
         &Of::node_layout},
        {"allowed-only", "", "Count only the CPUs and memory that the process which saw the node could use",
         &Of::allowed_only},
        {"nic-die", "N", "The die that holds the network interface", &Of::nic_die},
        {"binding", "packed|spread|die|thread",
         "Which cores ranks get (default: next to their GPUs, or packed)", &Of::binding},
        {"ranks-per-die", "N", "Fill each die with this many ranks", &Of::ranks_per_die},
        {"cpu-list", "CPUS", "Each rank's CPU (0,8,16) or CPUs (0-3:4-7), by the operating system's numbers",
         &Of::cpu_list},
        {"cores-per-rank", "N", "A number, or all for an even share (default: 1)", &Of::cores_per_rank},
        {"threads-per-rank", "N", "Give each rank the cores for this many threads", &Of::threads_per_rank},
        {"threads-per-core", "N", "Use this many hardware threads of each core", &Of::threads_per_core},
        {"reserve-cores", "N", "Keep ranks off the first N cores of each die", &Of::reserve_cores},
        {"reserve-cpus", "CPUS", "Keep ranks off the cores that hold these CPUs", &Of::reserve_cpus},
        {"performance-cores", "", "Keep ranks off efficiency cores", &Of::performance_cores},
        {"share-cores", "", "Let ranks share cores when there are too few", &Of::share_cores},
        {"gpus-per-rank", "N", "Give each rank N GPUs, shared evenly if there are too few",
         &Of::gpus_per_rank},
        {"ranks-per-gpu", "N", "Put at most N ranks on a GPU", &Of::ranks_per_gpu},
        {"nics", "NAMES", "The NICs that ranks may use (default: those of the fastest kind)", &Of::nics},
        {"nic-policy", "even|nearest", "What comes first in choosing a NIC (default: even with GPUs)",
         &Of::nic_policy},
    }};
    return table;
}

BoundNode bind_slots(std::shared_ptr<const NodeLayout> layout, int slots, const NodeOptions& options) {
    const BindingPolicy policy(options);
    if (slots < 1) {
        fail("a node needs at least 1 slot, got {}", slots);
    }
    within_limit(slots, cpu_number_limit, "ranks on a node of known layout");
    const bool follow_gpus = policy.gpus_per_rank > 0 && policy.shape == BindingPolicy::Shape::automatic;
    BoundNode bound{std::move(layout), {}};
    bound.bindings = (follow_gpus ? offer_seats : choose_seats)(*bound.layout, slots, policy);
    assign_devices(bound, slots, policy);
    for (Binding& binding : bound.bindings) {
        const int one_per_cpu = policy.threads_per_core > 0 ? static_cast<int>(binding.cpus.size()) : 0;
        binding.threads = policy.threads_per_rank > 0 ? policy.threads_per_rank : one_per_cpu;
    }
    return bound;
}

Allocation with_node_layouts(const Allocation& allocation, const NodeOptions& options) {
    if (options.node_layout.empty()) {
        for (const Option<NodeOptions>& option : node_option_table()) {
            if (asks_for_something(option, options)) {
                if (allocation.node_count() > 1 || allocation.host(0) != this_host_name()) {
                    fail("--{} needs to know the inside of the nodes; give --node-layout", option.name);
                }
                NodeOptions here = options;
                here.node_layout = "local";
                return with_node_layouts(allocation, here);
            }
        }
        return allocation;
    }
    LayoutSource source(options);
    std::map<std::pair<const NodeLayout*, int>, std::shared_ptr<const BoundNode>> alike;
    std::vector<std::shared_ptr<const BoundNode>> insides;
    for (int node = 0; node < allocation.node_count(); ++node) {
        const auto layout = source.layout_of(source.is_per_host() ? allocation.host(node) : "");
        auto& bound = alike[{layout.get(), allocation.slots_on(node)}];
        if (!bound) {
            bound = std::make_shared<const BoundNode>(bind_slots(layout, allocation.slots_on(node), options));
        }
        insides.push_back(bound);
    }
    return allocation.with_insides(std::move(insides));
}

bool have_same_cpus(const BoundNode& a, const BoundNode& b) {
    return std::ranges::equal(a.bindings, b.bindings, {}, &Binding::cpus, &Binding::cpus);
}

Allocation with_devices_near_cores(const Allocation& moved, const Allocation& before,
                                   const NodeOptions& options) {
    if (moved.inside(0) == before.inside(0)) {
        return moved;
    }
    const BindingPolicy policy(options);
    std::vector<std::shared_ptr<const BoundNode>> insides;
    for (int node = 0; node < moved.node_count(); ++node) {
        BoundNode bound = *moved.inside(node);
        if (!have_same_cpus(bound, *before.inside(node))) {
            assign_devices(bound, moved.slots_on(node), policy);
        }
        insides.push_back(std::make_shared<const BoundNode>(std::move(bound)));
    }
    return moved.with_insides(std::move(insides));
}
} // namespace topomgr
