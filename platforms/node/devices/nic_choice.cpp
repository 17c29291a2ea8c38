#include "platforms/node/devices/nic_choice.hpp"

#include "platforms/node/devices/device_list.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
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

/// Without a fast fabric, those with RDMA, or else the wired ones in the widest slots.
void mark_best_ethernet(std::vector<Device>& devices) {
    const auto merit = [](const Device& nic) {
        const bool has_rdma = !verbs_port(nic).empty();
        return std::tuple(nic.kind == DeviceKind::nic, has_rdma, !nic.name.starts_with("wl"),
                          has_rdma ? 0 : nic.bandwidth);
    };
    const auto best = std::max_element(devices.begin(), devices.end(),
                                       [&](const Device& a, const Device& b) { return merit(a) < merit(b); });
    for (Device& device : devices) {
        device.carries_traffic = device.kind == DeviceKind::nic && merit(device) == merit(*best);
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

std::string verbs_port(const Device& nic) {
    const auto port = std::find_if(nic.os_names.begin(), nic.os_names.end(),
                                   [&](const std::string& name) { return name.starts_with(nic.name + ":"); });
    return port != nic.os_names.end() ? *port : "";
}

void choose_nics(NodeLayout& layout, std::string_view wanted, std::optional<int> die) {
    std::vector<Device>& devices = layout.devices;
    const auto first_carrier = [&] {
        return std::find_if(devices.begin(), devices.end(),
                            [](const Device& nic) { return nic.carries_traffic; });
    };
    if (!wanted.empty()) {
        mark_wanted_nics(layout, wanted);
    } else if (first_carrier() == devices.end()) {
        mark_best_ethernet(devices);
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
