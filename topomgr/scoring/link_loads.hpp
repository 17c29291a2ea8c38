#pragma once
#include "topomgr/cost.hpp"

#include <cstdint>
#include <vector>

namespace topomgr {
/// Bytes on every link, indexed by LinkId.
TOPOMGR_API std::vector<std::int64_t> link_loads(const TaskGraph& graph, const Allocation& allocation,
                                                 const Mapping& mapping);
} // namespace topomgr
