#include "platforms/node/runtimes/runtime_view.hpp"

#include "platforms/node/devices/device_list.hpp"
#include "platforms/node/layout/sysfs.hpp"

namespace topomgr {
ShownDevice amd_device_at(std::uint32_t domain, std::uint32_t bdfid) {
    const PciAddress address = PciAddress::from_bdfid(domain, bdfid);
    return {.vendor = Vendor::amd, .pci = address, .partition = address.function | bdfid >> 28};
}

std::optional<int> find_shown(const NodeLayout& layout, const ShownDevice& shown) {
    // CUDA does not say whether a UUID is a card's or a MIG slice's, so the prefix is left out.
    const auto same_uuid = [&](const Device& device) {
        return shown.uuid.size() > 4 && device.uuid.ends_with(shown.uuid.substr(4));
    };
    std::optional<PciAddress> card = shown.pci;
    if (card && shown.partition) {
        card->function = 0;
    }
    std::optional<int> by_address;
    for (int index = 0; index < std::ssize(layout.devices); ++index) {
        const Device& device = layout.devices[index];
        if (shown.vendor == Vendor::nvidia && same_uuid(device)) {
            return index;
        }
        const bool other_card = !shown.uuid.empty() && !device.uuid.empty() && shown.vendor == Vendor::nvidia;
        const bool at_address = device.partition && shown.partition
                                    ? device.pci == card && device.partition == shown.partition
                                    : device.pci == shown.pci || device.pci == card;
        if (shown.pci && at_address && !other_card && device.is_accelerator() &&
            (!by_address || (!device.partition && device.pci == shown.pci))) {
            by_address = index;
        }
    }
    return by_address;
}

bool is_this_machine(const NodeLayout& layout) {
    return layout.name == local_layout_name && sysfs_path("") == "/sys/";
}

int add_shown(NodeLayout& layout, const ShownDevice& shown) {
    Device device;
    device.vendor = shown.vendor;
    device.pci = shown.pci;
    device.uuid = shown.uuid;
    device.model = shown.model;
    device.id = stable_id(device);
    locate(device, layout, 0, static_cast<int>(layout.cores.size()), std::nullopt);
    layout.devices.push_back(std::move(device));
    return static_cast<int>(layout.devices.size()) - 1;
}
} // namespace topomgr
