#include "platforms/node/runtimes/drivers.hpp"

#include "platforms/node/sysfs.hpp"

#include <fmt/core.h>

namespace topomgr {
namespace {
bool is_vendors_driver(Vendor vendor, std::string_view driver) {
    return (vendor == Vendor::nvidia && driver == "nvidia") ||
           (vendor == Vendor::amd && driver == "amdgpu") ||
           (vendor == Vendor::intel && (driver == "i915" || driver == "xe")) || vendor == Vendor::other;
}
} // namespace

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
} // namespace topomgr
