#pragma once
#include <string>

namespace topomgr {
/// A resource as people see it.
struct Step {
    /// "core" (between a core and its die), "die" (between dies), "nic" (the step next to the network
    /// interface), "injection" (between that and its router) or "link" (one hop of the network). Around
    /// devices also "host-bridge" (between that and its die), "pcie", "nvlink", "xgmi", "xelink", "card"
    /// (between two parts of one card) and "smpt" (a Xeon Phi's address translation).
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
    /// The parallel cables that `bandwidth` adds up.
    double cables = 1;
};
} // namespace topomgr
