#include "platforms/node/layout/sysfs.hpp"

#include "topomgr/support/strings.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace topomgr {
std::optional<std::string> stand_in_root() {
    const char* root = std::getenv("HWLOC_FSROOT");
    return root != nullptr ? std::optional(root) : std::nullopt;
}

std::filesystem::path sysfs_path(std::string_view below_sys) {
    return std::filesystem::path(stand_in_root().value_or("/")) / "sys" / below_sys;
}

std::filesystem::path pci_folder(std::string_view address) {
    return sysfs_path("bus/pci/devices") / address;
}

std::vector<std::filesystem::path> numbered_folders(const std::filesystem::path& parent,
                                                    const std::string& prefix) {
    std::vector<std::filesystem::path> folders;
    const auto next = [&] { return parent / (prefix + std::to_string(folders.size())); };
    for (std::error_code absent; std::filesystem::is_directory(next(), absent);) {
        folders.push_back(next());
    }
    return folders;
}

std::string read_attribute(const std::filesystem::path& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return std::string(trim(text.view()));
}
} // namespace topomgr
