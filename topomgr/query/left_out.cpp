// What stands in the query library for the parts that it lacks.
#include "mappers/map_tasks.hpp"
#include "platforms/discovery/large_readers.hpp"
#include "topomgr/support/fail.hpp"

#include <dlfcn.h>

namespace topomgr {
/// The option table lists them.
std::vector<std::string> mapper_names() {
    return {};
}
} // namespace topomgr

/// Only a process that meets such a file loads the whole library.
const topomgr::LargeReaders* topomgr_private_large_readers(const topomgr::TextFile& file) {
    void* const library = dlopen(TOPOMGR_WHOLE_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    void* const original = library != nullptr ? dlsym(library, __func__) : nullptr;
    if (original == nullptr) {
        topomgr::fail("{}: reading this needs {} beside the query library; or give a file from topomgr save",
                      file.name(), TOPOMGR_WHOLE_LIBRARY);
    }
    return reinterpret_cast<decltype(&topomgr_private_large_readers)>(original)(file);
}
