#pragma once
#include "topomgr/mapper.hpp"
#include "topomgr/scoring/prediction.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace topomgr {
TOPOMGR_API std::vector<std::string> mapper_names();

/// Hop-bytes that no valid mapping can beat; 0 where no cheap bound is known.
TOPOMGR_API std::int64_t hop_bytes_lower_bound(const Pattern& pattern, const Allocation& allocation);
/// Bytes that must pass between units of at most so many tasks, in both directions together.
double least_bytes_between(const TaskGraph& graph, std::int64_t unit_tasks);
/// A time that no placement on these nodes can beat. `known` is that of any one of them.
TOPOMGR_API double least_seconds(const Pattern& pattern, const Allocation& allocation, const TimeModel& model,
                                 const Prediction& known);
} // namespace topomgr
