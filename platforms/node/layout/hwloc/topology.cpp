#include "platforms/node/layout/hwloc/topology.hpp"

#include "topomgr/error.hpp"

#include <pthread.h>

#include <mutex>

namespace topomgr {
namespace {
/// hwloc calls libudev, which is not safe from several threads. A fork waits too, or the child would inherit
/// this lock and hwloc's own from a thread that it lacks.
std::mutex in_hwloc;
[[maybe_unused]] const int guards_forks =
    pthread_atfork([] { in_hwloc.lock(); }, [] { in_hwloc.unlock(); }, [] { in_hwloc.unlock(); });
} // namespace

void HwlocTopology::destroy(hwloc_topology_t topology) {
    const std::lock_guard lock(in_hwloc);
    hwloc_topology_destroy(topology);
}

HwlocTopology::HwlocTopology() {
    const std::lock_guard lock(in_hwloc);
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) {
        throw Error("hwloc could not start");
    }
    topology_.reset(topology);
}

std::string HwlocTopology::load() const {
    const std::lock_guard lock(in_hwloc);
    char* buffer = nullptr;
    int length = 0;
    if (hwloc_topology_load(get()) != 0 || hwloc_topology_export_xmlbuffer(get(), &buffer, &length, 0) != 0) {
        throw Error("hwloc could not describe this node; check the HWLOC_ variables");
    }
    std::string xml = buffer;
    hwloc_free_xmlbuffer(get(), buffer);
    return xml;
}
} // namespace topomgr
