#include "platforms/node/runtimes/drivers.hpp"

#include "platforms/node/devices/device_list.hpp"
#include "platforms/node/layout/sysfs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace topomgr {
namespace {
bool is_vendors_driver(Vendor vendor, std::string_view driver) {
    return (vendor == Vendor::nvidia && driver == "nvidia") ||
           (vendor == Vendor::amd && driver == "amdgpu") ||
           (vendor == Vendor::intel && (driver == "i915" || driver == "xe")) || vendor == Vendor::other;
}

/// The driver xe lists them with the PCI function, and i915 with its DRM card.
int tiles_of(const Device& gpu) {
    std::size_t tiles = numbered_folders(pci_folder(gpu.id), "tile").size();
    std::error_code absent;
    for (const auto& card : std::filesystem::directory_iterator(pci_folder(gpu.id) / "drm", absent)) {
        tiles = std::max(tiles, numbered_folders(card.path() / "gt", "gt").size());
    }
    return static_cast<int>(tiles);
}
} // namespace

void add_intel_details(NodeLayout& layout) {
    for (Device& whole : std::exchange(layout.devices, {})) {
        const int tiles =
            whole.vendor == Vendor::intel && whole.kind == DeviceKind::gpu ? tiles_of(whole) : 0;
        if (tiles < 2) {
            layout.devices.push_back(std::move(whole));
            continue;
        }
        for (int number = 0; number < tiles; ++number) {
            Device& tile = layout.devices.emplace_back(whole);
            tile.partition = number;
            tile.id = stable_id(tile);
        }
    }
}

std::string why_not_offered(const Device& device) {
    const auto folder = pci_folder(device.pci ? device.pci->text() : device.id);
    std::error_code unbound;
    const std::string bound = std::filesystem::read_symlink(folder / "driver", unbound).filename().string();
    if (unbound && std::filesystem::exists(folder, unbound)) {
        return "no kernel driver is bound to it";
    }
    return bound.empty() || is_vendors_driver(device.vendor, bound)
               ? "a control group, a container or its device file's permissions keep it from this process"
               : fmt::format("it is bound to the kernel driver {}, not to its vendor's", bound);
}

void withdraw_cards(NodeLayout& layout, Vendor vendor, const std::set<std::string>& offered) {
    std::erase_if(layout.devices, [&](const Device& device) { return offered.contains(device.id); });
    for (Device& device : layout.devices) {
        if (device.kind == DeviceKind::gpu && device.vendor == vendor) {
            device.hidden_by = why_not_offered(device);
        }
    }
}
} // namespace topomgr
