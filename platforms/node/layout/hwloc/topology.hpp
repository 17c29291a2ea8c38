#pragma once
#include <hwloc.h>

#include <memory>
#include <string>

namespace topomgr {
/// An hwloc topology that is yet to be loaded.
class HwlocTopology {
public:
    HwlocTopology();

    [[nodiscard]] hwloc_topology_t get() const { return topology_.get(); }
    /// As XML, so that live, made-up and saved nodes all pass through one reader.
    [[nodiscard]] std::string load() const;

private:
    static void destroy(hwloc_topology_t topology);

    std::unique_ptr<hwloc_topology, decltype(&destroy)> topology_{nullptr, &destroy};
};
} // namespace topomgr
