#pragma once
#include "topomgr/metric.hpp"

#include <cstdint>
#include <span>

namespace topomgr {
struct GroupHops {
    /// Over the ordered pairs of members.
    std::int64_t hops = 0;
    std::int64_t off_node_pairs = 0;
};

/// From the node of each member, without going through their pairs. Throws InputError if a sum overflows.
GroupHops group_hops(const Metric& metric, std::span<const std::int32_t> nodes);
} // namespace topomgr
