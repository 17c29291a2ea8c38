#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapping.hpp"
#include "topomgr/pattern.hpp"
#include "topomgr/time_model.hpp"

namespace topomgr {
/// The time until the last phase has ended. A message waits for its overhead and latencies, then flows,
/// sharing every link, adapter and link inside a node on its route fairly with the others. A TaskGraph is a
/// Pattern of one phase. Throws InputError if the mapping does not fit the rest.
TOPOMGR_API double predict_seconds(const Pattern& pattern, const Allocation& allocation,
                                   const Mapping& mapping, const TimeModel& model);
} // namespace topomgr
