// What stands in the query library for the parts that it lacks.
#include "mappers/map_tasks.hpp"
#include "platforms/discovery/registry.hpp"
#include "topomgr/support/fail.hpp"

#include <dlfcn.h>

namespace topomgr {
/// The option table lists them.
std::vector<std::string> mapper_names() {
    return {};
}
} // namespace topomgr

/// Only a process that meets such a file loads the whole library, and yaml-cpp with it.
void topomgr_private_read_yaml(const topomgr::TextFile& file, const std::string& topology,
                               topomgr::MachinePlan& plan) {
    void* const library = dlopen(TOPOMGR_WHOLE_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    void* const reader = library != nullptr ? dlsym(library, __func__) : nullptr;
    if (reader == nullptr) {
        topomgr::fail("{}: reading YAML needs {} beside the query library; or give a file from topomgr save",
                      file.name(), TOPOMGR_WHOLE_LIBRARY);
    }
    reinterpret_cast<decltype(&topomgr_private_read_yaml)>(reader)(file, topology, plan);
}
