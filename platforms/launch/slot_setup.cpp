#include "platforms/launch/slot_setup.hpp"
#include "platforms/node/devices/nic_choice.hpp"
#include "topomgr/support/cpu_sets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace topomgr {
namespace {
using namespace std::string_literals;
using Variables = decltype(RankSetup::variables);

void set_openmp(const NodeLayout& layout, const Binding& binding, Variables& variables) {
    std::vector<std::string> places;
    for (const int core : binding.cores) {
        std::vector<int> cpus;
        std::set_intersection(binding.cpus.begin(), binding.cpus.end(), layout.cores[core].cpus.begin(),
                              layout.cores[core].cpus.end(), std::back_inserter(cpus));
        places.push_back(fmt::format("{{{}}}", fmt::join(cpus, ",")));
    }
    variables["OMP_NUM_THREADS"] = std::to_string(binding.threads > 0 ? binding.threads : places.size());
    variables["OMP_PLACES"] = fmt::format("{}", fmt::join(places, ","));
    variables["OMP_PROC_BIND"] = "spread"s;
}

/// Every vendor on the node gets its variable, so that a rank sees no accelerator but its own.
void set_accelerators(const NodeLayout& layout, const Binding& binding, Variables& variables) {
    const auto selection = [&](Vendor vendor, DeviceKind kind) -> std::optional<std::vector<std::string>> {
        const auto fits = [&](const Device& device) {
            return device.vendor == vendor && device.kind == kind;
        };
        std::vector<std::string> selectors;
        for (const int gpu : binding.gpus) {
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
    std::vector<std::string> ids;
    for (const int gpu : binding.gpus) {
        ids.push_back(layout.devices[gpu].id);
    }
    variables["TOPOMGR_BOUND_GPUS"] = list(ids);
}

/// Ethernet ports are left to the routing table.
void set_nic(const Device& nic, Variables& variables) {
    variables["TOPOMGR_BOUND_NIC"] = nic.id;
    if (const std::string port = verbs_port(nic); !port.empty()) {
        variables["UCX_NET_DEVICES"] = port;
        variables["NCCL_IB_HCA"] = fmt::format("={}", port);
    }
    for (const std::string& name : nic.os_names) {
        if (name.starts_with("cxi")) {
            variables["FI_CXI_DEVICE_NAME"] = name;
        }
    }
}
} // namespace

RankSetup setup_of_slot(const BoundNode& node, int place) {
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
    set_openmp(layout, binding, setup.variables);
    if (!binding.gpus.empty()) {
        set_accelerators(layout, binding, setup.variables);
    }
    if (binding.nic) {
        set_nic(layout.devices[*binding.nic], setup.variables);
    }
    return setup;
}
} // namespace topomgr
