#include "platforms/node/binding/bound_nodes.hpp"

#include "platforms/node/binding/device_assignment.hpp"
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

const Option* first_node_option(const Settings& settings) {
    for (const Option& option : settings.options()) {
        const std::string& text = settings[option.name];
        const bool is_none =
            text == "0" && (option.name == "gpus-per-rank" || option.name == "reserve-cores");
        if (option.group == OptionGroup::node &&
            (option.is_flag() ? settings.is_on(option.name) : !text.empty() && !is_none)) {
            return &option;
        }
    }
    return nullptr;
}

BoundNode bind_node(std::shared_ptr<const NodeLayout> layout, int slots, const BindingPolicy& policy) {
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

Allocation with_node_layouts(const Allocation& allocation, const Settings& settings) {
    const Option* const asking = first_node_option(settings);
    if (asking == nullptr) {
        return allocation;
    }
    if (!settings.has("node-layout") &&
        (allocation.node_count() > 1 || allocation.host(0) != this_host_name())) {
        fail("--{} needs to know the inside of the nodes; give --node-layout", asking->name);
    }
    const BindingPolicy policy(settings);
    LayoutSource source{LayoutRequest(settings)};
    std::map<std::pair<const NodeLayout*, int>, std::shared_ptr<const BoundNode>> alike;
    std::vector<std::shared_ptr<const BoundNode>> insides;
    for (int node = 0; node < allocation.node_count(); ++node) {
        const auto layout = source.layout_of(source.is_per_host() ? allocation.host(node) : "");
        auto& bound = alike[{layout.get(), allocation.slots_on(node)}];
        if (!bound) {
            bound = std::make_shared<const BoundNode>(bind_node(layout, allocation.slots_on(node), policy));
        }
        insides.push_back(bound);
    }
    return allocation.with_insides(std::move(insides));
}

bool have_same_cpus(const BoundNode& a, const BoundNode& b) {
    return std::ranges::equal(a.bindings, b.bindings, {}, &Binding::cpus, &Binding::cpus);
}

Allocation with_devices_near_cores(const Allocation& moved, const Allocation& before,
                                   const Settings& settings) {
    if (moved.inside(0) == before.inside(0)) {
        return moved;
    }
    const BindingPolicy policy(settings);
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
