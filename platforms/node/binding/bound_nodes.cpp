#include "platforms/node/binding/bound_nodes.hpp"

#include "platforms/node/binding/device_assignment.hpp"
#include "platforms/node/binding/seats.hpp"
#include "platforms/node/layout/layout_source.hpp"
#include "topomgr/device_inventory.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/cpu_sets.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace topomgr {
namespace {
/// The GPUs that the job gives each task count only on a node that shows some.
BindingPolicy with_granted_gpus(BindingPolicy policy, const NodeLayout& layout) {
    const auto visible = std::ranges::count_if(layout.devices, [](const Device& device) {
        return device.kind == DeviceKind::gpu && device.visible_as;
    });
    if (policy.keeps_gpus) {
        policy.gpus_per_rank = 0;
        policy.even_nics = policy.even_nics.value_or(false);
    } else if (!policy.gpus_per_rank) {
        policy.gpus_per_rank = std::min(policy.grant.gpus, static_cast<int>(visible));
    }
    return policy;
}

/// For cores that are settled.
void assign_devices(BoundNode& node, const BindingPolicy& policy) {
    for (Binding& binding : node.bindings) {
        binding.gpus = policy.keeps_gpus ? visible_accelerators(*node.layout) : std::vector<int>();
    }
    if (policy.gpus_per_rank > 0) {
        const int slots = static_cast<int>(node.bindings.size());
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

BoundNode bind_node(std::shared_ptr<const NodeLayout> layout, int slots, const BindingPolicy& asked) {
    const BindingPolicy policy = with_granted_gpus(asked, *layout);
    if (slots < 1) {
        fail("a node needs at least 1 slot, got {}", slots);
    }
    within_limit(slots, cpu_number_limit, "ranks on a node of known layout");
    BoundNode bound{std::move(layout), {}};
    if (policy.gpus_per_rank > 0 && policy.shape == BindingPolicy::Shape::automatic) {
        bound.bindings = seats_near_gpus(*bound.layout, slots, policy);
        assign_nics(*bound.layout, policy, bound.bindings);
    } else {
        bound.bindings = choose_seats(*bound.layout, slots, policy);
        assign_devices(bound, policy);
    }
    for (Binding& binding : bound.bindings) {
        const int one_per_cpu = policy.threads_per_core > 0 ? static_cast<int>(binding.cpus.size()) : 0;
        binding.threads = policy.threads_per_rank > 0 ? policy.threads_per_rank : one_per_cpu;
    }
    return bound;
}

BoundNode bind_beside(const std::vector<int>& gpus, const std::shared_ptr<const NodeLayout>& layout,
                      int slots, BindingPolicy policy) {
    const auto shown = std::make_shared<NodeLayout>(*layout);
    for (Device& device : shown->devices) {
        device.visible_as.reset();
    }
    for (int position = 0; position < std::min(slots, static_cast<int>(gpus.size())); ++position) {
        shown->devices[gpus[position]].visible_as = position;
    }
    policy.keeps_gpus = false;
    policy.gpus_per_rank = 1;
    policy.most_ranks_per_gpu = 0;
    BoundNode node{layout, bind_node(shown, slots, policy).bindings};
    std::ranges::stable_sort(node.bindings, {}, [&](const Binding& binding) {
        return shown->devices[binding.gpus.front()].visible_as;
    });
    for (Binding& binding : node.bindings) {
        binding.gpus.clear();
    }
    return node;
}

Allocation with_node_layouts(const Allocation& allocation, const Settings& settings, LayoutSource& source) {
    const Option* const asking = first_node_option(settings);
    if (!source.is_saved() && asking == nullptr) {
        return allocation;
    }
    if (!source.is_saved() && !settings.has("node-layout") &&
        (allocation.node_count() > 1 || allocation.host(0) != this_host_name())) {
        fail("--{} needs to know the inside of the nodes; give --node-layout", asking->name);
    }
    const BindingPolicy policy(settings);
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

Allocation with_devices_near_cores(const Allocation& moved, const Allocation& before,
                                   const Settings& settings) {
    if (moved.inside(0) == before.inside(0)) {
        return moved;
    }
    const BindingPolicy policy(settings);
    std::vector<std::shared_ptr<const BoundNode>> insides;
    for (int node = 0; node < moved.node_count(); ++node) {
        BoundNode bound = *moved.inside(node);
        if (!std::ranges::equal(bound.bindings, before.inside(node)->bindings, {}, &Binding::cpus,
                                &Binding::cpus)) {
            assign_devices(bound, with_granted_gpus(policy, *bound.layout));
        }
        insides.push_back(std::make_shared<const BoundNode>(std::move(bound)));
    }
    return moved.with_insides(std::move(insides));
}
} // namespace topomgr
