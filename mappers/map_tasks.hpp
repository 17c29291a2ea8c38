#pragma once
#include "topomgr/mapper.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace topomgr {
TOPOMGR_API std::vector<std::string> mapper_names();

/// Hop-bytes that no valid mapping can beat; 0 where no cheap bound is known.
TOPOMGR_API std::int64_t hop_bytes_lower_bound(const TaskGraph& graph, const Allocation& allocation);
} // namespace topomgr
