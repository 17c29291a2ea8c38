#include "platforms/node/sysfs.hpp"

#include "platforms/node/environment.hpp"
#include "topomgr/detail/strings.hpp"

#include <fstream>
#include <sstream>

namespace topomgr {
std::filesystem::path sysfs_path(std::string_view below_sys) {
    return std::filesystem::path(process_variable("HWLOC_FSROOT").value_or("/")) / "sys" / below_sys;
}

std::filesystem::path pci_folder(std::string_view address) {
    return sysfs_path("bus/pci/devices") / address;
}

std::string read_attribute(const std::filesystem::path& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return std::string(trim(text.view()));
}
} // namespace topomgr
