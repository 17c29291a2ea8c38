#pragma once
#include "topomgr/scoring/inside_routes.hpp"
#include "topomgr/topo_manager.hpp"

namespace topomgr {
/// A core, a device, or a whole node.
struct PathEnd {
    NodeId node;
    std::string host;
    /// Null for a bare node, and for a rank on a node of unknown layout.
    const NodeLayout* layout = nullptr;
    std::optional<int> device{};
    /// For a core.
    int cpu = 0;
    int die = 0;
    /// The device through which it reaches the network, if the layout lists any.
    std::optional<int> nic{};

    [[nodiscard]] InsideRoutes routes() const { return {*layout, host}; }
    [[nodiscard]] std::string nic_name() const { return nic ? routes().device_name(*nic) : host + "/nic"; }
    [[nodiscard]] bool is_xeon_phi() const { return device && layout->devices[*device].is_xeon_phi(); }
};

PathEnd rank_end(const TopoManager& job, int rank, bool for_device = false);
/// From any name that path_between() takes.
PathEnd named_end(const TopoManager& job, std::string_view name);
} // namespace topomgr
