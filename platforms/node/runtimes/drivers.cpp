#include "platforms/node/runtimes/drivers.hpp"

#include "platforms/node/sysfs.hpp"

#include <fmt/core.h>

namespace topomgr {
std::string why_not_offered(const Device& device, std::string_view driver) {
    const auto folder = sysfs_path("bus/pci/devices") / (device.pci ? device.pci->text() : device.id);
    std::error_code unbound;
    const std::string bound = std::filesystem::read_symlink(folder / "driver", unbound).filename().string();
    if (unbound && std::filesystem::exists(folder, unbound)) {
        return "no kernel driver is bound to it";
    }
    return bound.empty() || bound == driver
               ? "a control group, a container or its device file's permissions keep it from this process"
               : fmt::format("it is bound to the kernel driver {}, not {}", bound, driver);
}
} // namespace topomgr
