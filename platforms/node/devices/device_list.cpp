#include "platforms/node/devices/device_list.hpp"

#include "platforms/node/devices/pci_ids.hpp"
#include "topomgr/model/device_names.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/core.h>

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

void note_unknown_places(NodeLayout& layout) {
    for (const Device& device : layout.devices) {
        if (device.is_accelerator() && !device.numa && device.partition.value_or(0) == 0) {
            layout.assumptions.push_back(fmt::format(
                "the place of {} is unknown, so it counts as equally near every die", device.name));
        }
    }
}
} // namespace topomgr
