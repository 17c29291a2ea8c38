#pragma once
#include "topomgr/export.hpp"
#include "topomgr/topo_manager.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
struct Step {
    /// "core" (between a core and its die), "die" (between dies), "nic" (between a die and the network
    /// interface), "injection" (between that and its router) or "link" (one hop of the network).
    std::string kind;
    std::string from;
    std::string to;
    std::string axis;
    std::string medium;
    /// Bytes per second; 0 where no limit is known.
    double bandwidth = 0;
    /// Seconds; 0 where none is known.
    double latency = 0;
    /// The step rests on an assumption about the node.
    bool assumed = false;
};

struct TOPOMGR_API Path {
    std::vector<Step> steps;
    /// Network links.
    int hops = 0;
    /// Links among dies, at both ends.
    int inside_hops = 0;

    /// The steps' latencies, plus `bytes` over the narrowest step. Software overhead is not included.
    [[nodiscard]] double seconds(std::int64_t bytes) const;
};

TOPOMGR_API Path path_between_ranks(const TopoManager& job, int from, int to);
/// Each end is a rank's number, or the name of any node of the machine. A node's path starts at its network
/// interface. A bare number is a rank; write "host:412" for the node of that name.
TOPOMGR_API Path path_between(const TopoManager& job, std::string_view from, std::string_view to);
} // namespace topomgr
