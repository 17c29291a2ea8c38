#include "platforms/node/layout/hwloc/topology.hpp"

#include "topomgr/error.hpp"

#include <mutex>

namespace topomgr {
HwlocTopology::HwlocTopology() {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) {
        throw Error("hwloc could not start");
    }
    topology_.reset(topology);
}

std::string HwlocTopology::load() const {
    // hwloc calls libudev, which is not safe from several threads.
    static std::mutex loading;
    const std::lock_guard lock(loading);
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
