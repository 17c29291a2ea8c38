#include "platforms/node/sysfs.hpp"

#include "topomgr/detail/strings.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace topomgr {
std::filesystem::path sysfs_path(std::string_view below_sys) {
    const char* root = std::getenv("HWLOC_FSROOT");
    return std::filesystem::path(root != nullptr ? root : "/") / "sys" / below_sys;
}

std::string read_attribute(const std::filesystem::path& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return std::string(trim(text.view()));
}
} // namespace topomgr
