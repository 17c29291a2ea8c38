#pragma once
#include <cstdint>
#include <span>
#include <vector>

namespace topomgr {
struct Flow {
    double bytes = 0;
    /// When its first byte may move.
    double start = 0;
    /// Its claim on a busy resource, relative to other flows'.
    double weight = 1;
    /// Bytes per second when nothing is in its way; may be infinite.
    double top_rate = 0;
    /// Its crossings end here, and start where those of the flow before end.
    std::int32_t end = 0;
};

/// That `fraction` of a flow's bytes crosses a resource.
struct Crossing {
    std::int32_t index = 0;
    float fraction = 1;
};

struct Capacity {
    double bandwidth = 0;
    /// The start of its earliest flow.
    double opens = 0;
    /// False for one with so little to do that it never holds a flow up for long.
    bool matters = true;
};

/// When the last flow ends, if they share resources by weighted max-min fairness, and share them anew as
/// flows finish. Each crossing's index is a resource's.
double fair_finish_time(std::span<const Capacity> resources, std::span<Flow> flows,
                        std::span<const Crossing> crossings);
} // namespace topomgr
