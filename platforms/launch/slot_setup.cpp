#include "platforms/launch/slot_setup.hpp"
#include "platforms/node/devices/nic_variables.hpp"
#include "topomgr/device_inventory.hpp"
#include "topomgr/model/inside_routes.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace topomgr {
namespace {
using namespace std::string_literals;
using Variables = decltype(RankSetup::variables);

void set_openmp(const NodeLayout& layout, const Binding& binding, const BindingPolicy& policy,
                const Environment& environment, Variables& variables) {
    const int cores = static_cast<int>(binding.cores.size());
    const int cpus = static_cast<int>(binding.cpus.size());
    const int own = policy.grant.threads;
    const int threads = binding.threads > 0   ? binding.threads
                        : policy.chooses_cpus ? (own > 0 ? std::min(own, cpus) : cores)
                        : own > 0             ? own
                                              : std::clamp(policy.grant.cpus, cores, cpus);
    variables["OMP_NUM_THREADS"] = threads == own ? environment["OMP_NUM_THREADS"] : std::to_string(threads);
    // Pinning also ties the main thread, and all that it starts, to one core. That harms a program whose
    // threads are not OpenMP's, so it takes a word from the user, and threads for every core.
    const bool is_asked = policy.chooses_cpus || own > 0 || cores == 1;
    const std::string named = environment["OMP_PLACES"];
    const bool names_cpus = named.find('{') != named.npos;
    const bool has_own_rule = !names_cpus && (!named.empty() || environment.find("KMP_AFFINITY") ||
                                              lower_case(environment["OMP_PROC_BIND"]) == "false");
    if (environment.find("GOMP_CPU_AFFINITY")) {
        variables["GOMP_CPU_AFFINITY"] = std::nullopt;
    }
    if (has_own_rule || (!names_cpus && (!is_asked || threads < cores))) {
        return;
    }
    std::vector<std::string> places;
    for (const int core : binding.cores) {
        std::vector<int> place;
        std::ranges::set_intersection(binding.cpus, layout.cores[core].cpus, std::back_inserter(place));
        places.push_back(fmt::format("{{{}}}", fmt::join(place, ",")));
    }
    variables["OMP_PLACES"] = fmt::format("{}", fmt::join(places, ","));
    variables["OMP_PROC_BIND"] = environment.find("OMP_PROC_BIND").value_or("spread");
}

/// The GPUs to show, in order. PyTorch programs take device number LOCAL_RANK, so under a launcher that sets
/// it the node's other ranks' GPUs are shown around the rank's own. Where no list can do that, it becomes 0.
std::vector<int> shown_gpus(const BoundNode& node, int place, const Environment& environment,
                            Variables& variables) {
    const std::vector<int>& own = node.bindings[place].gpus;
    const std::int64_t number = to_integer(trim(environment["LOCAL_RANK"])).value_or(-1);
    if (number < 0) {
        return own;
    }
    const Device& gpu = node.layout->devices[own.front()];
    std::vector<int> others;
    for (const Binding& binding : node.bindings) {
        const int other = (binding.gpus.empty() ? own : binding.gpus).front();
        if (other != own.front() && std::ranges::count(others, other) == 0 &&
            node.layout->devices[other].vendor == gpu.vendor) {
            others.push_back(other);
        }
    }
    const bool can_be_ordered =
        (gpu.vendor == Vendor::nvidia || gpu.vendor == Vendor::amd) && !gpu.uuid.starts_with("MIG-");
    if (can_be_ordered && own.size() == 1 && others.size() + 1 == node.bindings.size() &&
        number <= std::ssize(others)) {
        others.insert(others.begin() + number, own.front());
        return others;
    }
    variables["LOCAL_RANK"] = "0"s;
    return own;
}

/// Every vendor on the node gets its variable, so that a rank sees no accelerator but those shown.
void set_accelerators(const NodeLayout& layout, const std::vector<int>& shown, Variables& variables) {
    const auto selection = [&](Vendor vendor, DeviceKind kind) -> std::optional<std::vector<std::string>> {
        const auto fits = [&](const Device& device) {
            return device.vendor == vendor && device.kind == kind;
        };
        std::vector<std::string> selectors;
        for (const int gpu : shown) {
            if (fits(layout.devices[gpu])) {
                selectors.push_back(layout.devices[gpu].selector);
            }
        }
        return std::any_of(layout.devices.begin(), layout.devices.end(), fits) ? std::optional(selectors)
                                                                               : std::nullopt;
    };
    const auto list = [](const auto& items) { return fmt::format("{}", fmt::join(items, ",")); };
    const auto nvidia = selection(Vendor::nvidia, DeviceKind::gpu);
    if (const auto amd = selection(Vendor::amd, DeviceKind::gpu)) {
        // HIP's variables would index this list again, and HIP reads CUDA's unless it has its own.
        std::vector<int> all(amd->size());
        std::iota(all.begin(), all.end(), 0);
        variables["ROCR_VISIBLE_DEVICES"] = list(*amd);
        variables["HIP_VISIBLE_DEVICES"] = nvidia ? std::optional(list(all)) : std::nullopt;
        variables["GPU_DEVICE_ORDINAL"] = variables["CUDA_VISIBLE_DEVICES"] = std::nullopt;
    }
    if (nvidia) {
        variables["CUDA_VISIBLE_DEVICES"] = list(*nvidia);
        variables["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"s;
    }
    // An empty mask would show every device.
    if (const auto intel = selection(Vendor::intel, DeviceKind::gpu); intel && !intel->empty()) {
        const bool has_tiles =
            std::any_of(layout.devices.begin(), layout.devices.end(), [](const Device& device) {
                return device.vendor == Vendor::intel && device.partition;
            });
        variables["ZE_AFFINITY_MASK"] = list(*intel);
        variables["ZE_FLAT_DEVICE_HIERARCHY"] = has_tiles ? "FLAT"s : "COMPOSITE"s;
        variables["ZE_ENABLE_PCI_ID_DEVICE_ORDER"] = "1"s;
    }
    if (const auto xeon_phi = selection(Vendor::intel, DeviceKind::coprocessor)) {
        variables["OFFLOAD_DEVICES"] = list(*xeon_phi);
    }
}

/// The slot's own NIC, and those that no slot has and that are the nearest to one of its GPUs or dies. One
/// rank that fills a node thus keeps all its adapters.
std::vector<int> nics_of(const BoundNode& node, const Binding& binding) {
    const NodeLayout& layout = *node.layout;
    std::set<int> dies;
    for (const int core : binding.cores) {
        dies.insert(layout.cores[core].die);
    }
    std::vector<int> nics{*binding.nic};
    for (const int from : binding.gpus.empty() ? std::vector(dies.begin(), dies.end()) : binding.gpus) {
        std::map<int, std::vector<int>> by_distance;
        for (int nic = 0; nic < std::ssize(layout.devices); ++nic) {
            if (layout.devices[nic].carries_traffic) {
                by_distance[binding.gpus.empty() ? die_distance(layout, from, layout.die_of_device(nic, from))
                                                 : device_distance(layout, from, nic)]
                    .push_back(nic);
            }
        }
        for (const int nic : by_distance.empty() ? std::vector<int>() : by_distance.begin()->second) {
            if (std::ranges::count(node.bindings, nic, &Binding::nic) + std::ranges::count(nics, nic) == 0) {
                nics.push_back(nic);
            }
        }
    }
    return nics;
}

/// Ethernet ports are left to the routing table.
void set_nics(const BoundNode& node, const Binding& binding, bool is_asked, const Environment& environment,
              Variables& variables) {
    const std::vector<Device>& devices = node.layout->devices;
    const std::vector<int> nics = nics_of(node, binding);
    const bool picks_its_own_gpu =
        !is_asked && binding.gpus.empty() && !visible_accelerators(*node.layout).empty();
    variables["TOPOMGR_BOUND_NIC"] = devices[*binding.nic].id;
    for (const NicVariable& variable : nic_variables) {
        std::vector<std::string> values;
        for (const int nic : nics) {
            values.push_back(variable.value_of(devices[nic]));
        }
        if (std::erase(values, ""); !values.empty() && !(variable.is_for_gpus && picks_its_own_gpu)) {
            variables[variable.name] = variable.narrowed(variable.setting(environment), std::move(values));
        }
    }
}
} // namespace

RankSetup setup_of_slot(const BoundNode& node, int place, const BindingPolicy& policy,
                        const Environment& environment) {
    const NodeLayout& layout = *node.layout;
    const Binding& binding = node.bindings.at(place);
    RankSetup setup{binding.cpus, {}, {}};
    std::set<int> numa_nodes;
    for (const int core : binding.cores) {
        const int numa = layout.dies[layout.cores[core].die].numa;
        if (layout.numa_nodes.size() > 1 &&
            std::count(layout.numa_nodes.begin(), layout.numa_nodes.end(), numa) > 0) {
            numa_nodes.insert(numa);
        }
    }
    setup.numa_nodes.assign(numa_nodes.begin(), numa_nodes.end());
    setup.variables["TOPOMGR_BOUND_CPUS"] = format_cpu_list(binding.cpus);
    if (!policy.keeps_cpus) {
        set_openmp(layout, binding, policy, environment, setup.variables);
    }
    if (!binding.gpus.empty()) {
        const std::vector<int> shown = shown_gpus(node, place, environment, setup.variables);
        if (!policy.keeps_gpus) {
            set_accelerators(layout, shown, setup.variables);
        }
        std::vector<std::string> ids;
        for (const int gpu : binding.gpus) {
            ids.push_back(layout.devices[gpu].id);
        }
        setup.variables["TOPOMGR_BOUND_GPUS"] = fmt::format("{}", fmt::join(ids, ","));
    }
    if (binding.nic) {
        set_nics(node, binding, policy.chooses_nics, environment, setup.variables);
    }
    return setup;
}
} // namespace topomgr
