#pragma once
#include "topomgr/scoring/resource_graph.hpp"
#include "topomgr/topo_manager.hpp"

namespace topomgr {
/// A core, a device, or a whole node.
struct PathEnd : Terminal {
    std::string host;
    /// For a core.
    int cpu = 0;

    [[nodiscard]] bool is_core() const { return layout != nullptr && !spot.device; }
    [[nodiscard]] bool is_xeon_phi() const {
        return spot.device && layout->devices[*spot.device].is_xeon_phi();
    }
};

PathEnd rank_end(const TopoManager& job, int rank, Memory memory);
/// From any name that path_between() takes.
PathEnd named_end(const TopoManager& job, std::string_view name);
} // namespace topomgr
