#include "platforms/node/devices/device_list.hpp"

#include "platforms/node/devices/pci_ids.hpp"
#include "topomgr/detail/fail.hpp"
#include "topomgr/detail/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace topomgr {
namespace {
bool same_slot(const Device& a, const Device& b) {
    return a.pci && b.pci && a.kind == b.kind &&
           std::tie(a.pci->domain, a.pci->bus, a.pci->device) ==
               std::tie(b.pci->domain, b.pci->bus, b.pci->device);
}

void group_cards(std::vector<Device>& devices) {
    int card = -1;
    bool awaits_other_half = false;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        Device& device = devices[index];
        if (index == 0 || !same_slot(device, devices[index - 1])) {
            const bool is_other_half = awaits_other_half && device.product == devices[index - 1].product &&
                                       device.numa == devices[index - 1].numa;
            awaits_other_half = !is_other_half && is_half_a_card(device);
            card += is_other_half ? 0 : 1;
        }
        device.card = card;
    }
}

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
    std::erase_if(layout.assumptions,
                  [](const std::string& text) { return text.find("wired to die") != text.npos; });
    layout.nic_hops_assumed = layout.nic_hops_assumed && layout.dies.size() > 2;
}
} // namespace

void locate(Device& device, const NodeLayout& layout, int first_core, int end_core, std::optional<int> numa) {
    std::set<int> dies;
    device.cpus.clear();
    for (int core = first_core; core < end_core; ++core) {
        dies.insert(layout.cores[core].die);
        device.cpus.insert(device.cpus.end(), layout.cores[core].cpus.begin(), layout.cores[core].cpus.end());
    }
    std::sort(device.cpus.begin(), device.cpus.end());
    const auto elsewhere = [&](const Die& die) { return die.numa != layout.dies.front().numa; };
    const bool unknown =
        dies.size() == layout.dies.size() && std::any_of(layout.dies.begin(), layout.dies.end(), elsewhere);
    device.dies = unknown ? std::vector<int>() : std::vector<int>(dies.begin(), dies.end());
    device.numa = unknown ? std::nullopt : dies.empty() ? numa : layout.dies[*dies.begin()].numa;
}

std::string stable_id(const Device& device) {
    if (device.uuid.starts_with("MIG-") || (!device.pci && !device.uuid.empty())) {
        return device.uuid;
    }
    if (!device.pci) {
        return device.os_names.empty() ? std::string(name_of(device.kind)) : device.os_names.front();
    }
    return device.pci->text() + (device.partition ? fmt::format("p{}", *device.partition) : "");
}

void bond(Device& device, const DeviceLink& link) {
    for (DeviceLink& known : device.links) {
        if (known.to == link.to && known.peer == link.peer && known.package == link.package) {
            known.bandwidth += link.bandwidth;
            known.lanes += link.lanes;
            return;
        }
    }
    device.links.push_back(link);
}

std::optional<int> os_number(const Device& device, std::string_view family) {
    for (const std::string_view name : device.os_names) {
        const auto number = name.starts_with(family) ? to_integer(name.substr(family.size())) : std::nullopt;
        if (number && *number >= 0 && *number < 1 << 20) {
            return static_cast<int>(*number);
        }
    }
    return std::nullopt;
}

std::string verbs_port(const Device& nic) {
    const auto port = std::find_if(nic.os_names.begin(), nic.os_names.end(),
                                   [&](const std::string& name) { return name.starts_with(nic.name + ":"); });
    return port != nic.os_names.end() ? *port : "";
}

void name_devices(NodeLayout& layout) {
    std::vector<Device>& devices = layout.devices;
    std::stable_sort(devices.begin(), devices.end(), [](const Device& a, const Device& b) {
        return std::tuple(a.kind, !a.pci, a.pci, a.partition) <
               std::tuple(b.kind, !b.pci, b.pci, b.partition);
    });
    group_cards(devices);
    std::map<DeviceKind, int> count;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        Device& device = devices[index];
        const bool continues = device.partition && index > 0 && devices[index - 1].pci == device.pci;
        const int number = (count[device.kind] += continues ? 0 : 1) - 1;
        if (device.is_xeon_phi()) {
            device.name = fmt::format("mic{}", os_number(device, "mic").value_or(number));
        } else if (device.kind == DeviceKind::nic && !device.os_names.empty()) {
            device.name = device.os_names.front();
        } else {
            device.name = fmt::format("{}{}", name_of(device.kind), number) +
                          (device.partition ? fmt::format(".{}", *device.partition) : "");
        }
    }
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
    for (const Device& device : devices) {
        if (device.is_accelerator() && !device.numa && device.partition.value_or(0) == 0) {
            layout.assumptions.push_back(fmt::format(
                "the place of {} is unknown, so it counts as equally near every die", device.name));
        }
    }
}
} // namespace topomgr
