#include "platforms/discovery/added_networks.hpp"

#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstdlib>

namespace topomgr {
/// Exported, so that a process with both the whole library and the query library has one list.
TOPOMGR_API inline std::atomic<const AddedNetwork*> added_networks = nullptr;

namespace {
void load_plugin(const std::string& path) {
    void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
        fail("TOPOMGR_PLUGINS: {}", dlerror());
    }
    void* const entry = dlsym(library, "topomgr_plugin");
    if (entry == nullptr) {
        fail("TOPOMGR_PLUGINS: {} does not define topomgr_plugin", quoted(path));
    }
    in_context(path, [&] { reinterpret_cast<decltype(&topomgr_plugin)>(entry)(register_network); });
}

bool load_plugins() {
    // The process's own variable and never a job's, as this runs code.
    const char* const paths = secure_getenv("TOPOMGR_PLUGINS");
    for (const std::string_view path : split(paths != nullptr ? paths : "", ':')) {
        if (!path.empty()) {
            load_plugin(std::string(path));
        }
    }
    return true;
}
} // namespace

void add_network(std::string prefix, MakeNetwork make) {
    auto* const added = new AddedNetwork{std::move(prefix), std::move(make), added_networks.load()};
    while (!added_networks.compare_exchange_weak(added->earlier, added)) {
    }
}

const AddedNetwork* latest_added_network() {
    [[maybe_unused]] static const bool are_loaded = load_plugins();
    return added_networks.load();
}
} // namespace topomgr
