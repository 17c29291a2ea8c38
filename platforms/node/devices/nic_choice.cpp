#include "platforms/node/devices/nic_choice.hpp"

#include "platforms/node/devices/device_list.hpp"
#include "platforms/node/devices/nic_variables.hpp"
#include "topomgr/model/inside_routes.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace topomgr {
namespace {
void mark_wanted_nics(NodeLayout& layout, std::string_view wanted) {
    std::vector<std::string> names;
    for (Device& device : layout.devices) {
        device.carries_traffic = false;
        if (device.kind == DeviceKind::nic) {
            names.push_back(device.name);
        }
    }
    for (const std::string_view name : split(wanted, ',')) {
        const auto nic = layout.find_device(trim(name));
        if (!nic || layout.devices[*nic].kind != DeviceKind::nic) {
            fail("--nics: {} has no NIC {}; its NICs are: {}", quoted(layout.name), quoted(name),
                 fmt::join(names, " "));
        }
        layout.devices[*nic].carries_traffic = true;
    }
}

/// The bridge through which an HGX board's NVSwitches are managed shows as a ConnectX with active InfiniBand
/// ports, which reach no other host. Unlike an adapter, it has four ports, or a PCIe link too thin for one.
bool looks_like_switch_bridge(const Device& nic, const std::vector<Device>& devices) {
    constexpr double thinnest_adapter = 7.8e9; // PCIe 3 x8
    const auto is_its_port = [&](const Device& other) {
        return other.card == nic.card && other.product == nic.product && other.carries_traffic;
    };
    return nic.carries_traffic && nic.name.starts_with("mlx5") &&
           ((nic.bandwidth > 0 && nic.bandwidth < thinnest_adapter) ||
            std::ranges::count_if(devices, is_its_port) >= 4);
}

bool shares_switch_with_gpu(const NodeLayout& layout, int nic) {
    for (int gpu = 0; gpu < std::ssize(layout.devices); ++gpu) {
        if (layout.devices[gpu].kind == DeviceKind::gpu &&
            connection_between(layout, gpu, nic).reach <= Reach::switches) {
            return true;
        }
    }
    return false;
}

/// NICs of two kinds cannot talk to each other.
enum class NicKind { wireless, ethernet, roce, omni_path, fast_fabric };

NicKind nic_kind(const Device& nic) {
    constexpr int omni_path_product = 0x24f0;
    if (nic.carries_traffic) {
        return nic.product == omni_path_product ? NicKind::omni_path : NicKind::fast_fabric;
    }
    return !verbs_port(nic).empty()     ? NicKind::roce
           : nic.name.starts_with("wl") ? NicKind::wireless
                                        : NicKind::ethernet;
}

/// Of the NICs that may be used, those of one kind: that with RDMA which has the most beside GPUs, or else
/// the fastest. Without RDMA, only those in the widest slots.
void mark_best_nics(NodeLayout& layout, const Environment& environment) {
    constexpr int connectx_7 = 0x1021;
    std::vector<Device>& devices = layout.devices;
    std::vector<bool> is_usable = allowed_by_variables(devices, environment);
    std::map<NicKind, int> beside_gpus;
    for (int index = 0; index < std::ssize(devices); ++index) {
        const Device& nic = devices[index];
        is_usable[index] = is_usable[index] && nic.kind == DeviceKind::nic &&
                           !(nic.product == connectx_7 && looks_like_switch_bridge(nic, devices));
        beside_gpus[nic_kind(nic)] +=
            int{is_usable[index] && nic_kind(nic) >= NicKind::roce && shares_switch_with_gpu(layout, index)};
    }
    const bool has_gpus = std::ranges::count(devices, DeviceKind::gpu, &Device::kind) > 0;
    std::vector<std::tuple<bool, bool, bool, int, NicKind, double>> merits;
    for (const Device& nic : devices) {
        const NicKind kind = nic_kind(nic);
        // Another model may be a poor adapter, so it is only the last of those with RDMA.
        const bool is_suspect = has_gpus && looks_like_switch_bridge(nic, devices);
        merits.emplace_back(is_usable[merits.size()], kind >= NicKind::roce, !is_suspect, beside_gpus[kind],
                            kind, kind >= NicKind::roce ? 0 : nic.bandwidth);
    }
    const auto best = std::ranges::max_element(merits);
    for (std::size_t index = 0; index < devices.size(); ++index) {
        devices[index].carries_traffic = std::get<0>(*best) && merits[index] == *best;
    }
}

void move_nics(NodeLayout& layout, int die) {
    if (die >= std::ssize(layout.dies)) {
        fail("--nic-die: {} has dies 0 to {}, so no die {}", quoted(layout.name), layout.dies.size() - 1,
             die);
    }
    for (Device& nic : layout.devices) {
        if (nic.carries_traffic && nic.dies != std::vector{die}) {
            const auto on_die = [&](const Core& core) { return core.die == die; };
            const auto first = std::find_if(layout.cores.begin(), layout.cores.end(), on_die);
            const auto end = std::find_if_not(first, layout.cores.end(), on_die);
            locate(nic, layout, static_cast<int>(first - layout.cores.begin()),
                   static_cast<int>(end - layout.cores.begin()), std::nullopt);
            nic.dies = {die};
            nic.numa = layout.dies[die].numa;
            nic.bridge.reset();
        }
    }
    layout.nic_die = die;
    std::erase(layout.assumptions, gemini_die_assumption);
    layout.nic_hops_assumed = layout.nic_hops_assumed && layout.dies.size() > 2;
}
} // namespace

void choose_nics(NodeLayout& layout, std::string_view wanted, std::optional<int> die,
                 const Environment& environment) {
    std::vector<Device>& devices = layout.devices;
    const auto first_carrier = [&] {
        return std::find_if(devices.begin(), devices.end(),
                            [](const Device& nic) { return nic.carries_traffic; });
    };
    if (!wanted.empty()) {
        mark_wanted_nics(layout, wanted);
    } else {
        mark_best_nics(layout, environment);
    }
    if (die) {
        move_nics(layout, *die);
    }
    if (const auto nic = first_carrier(); nic != devices.end()) {
        layout.nic_die = nic->dies.empty() ? std::nullopt : std::optional(nic->dies.front());
        layout.nic_bandwidth = nic->bandwidth;
    }
    if (!layout.nic_die && layout.dies.size() > 1) {
        layout.assumptions.emplace_back(
            "the network interface's place is unknown, so it counts as equally near every die (--nic-die)");
        layout.nic_hops_assumed = true;
    }
}
} // namespace topomgr
