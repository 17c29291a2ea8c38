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
    std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> topology_{nullptr,
                                                                                 &hwloc_topology_destroy};
};
} // namespace topomgr
