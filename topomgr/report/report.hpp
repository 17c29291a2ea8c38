#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapping.hpp"
#include "topomgr/pattern.hpp"
#include "topomgr/time_model.hpp"

#include <optional>
#include <string>

namespace topomgr {
/// One HTML page that needs no other file and no network: the machine, and what the traffic does to it under
/// one placement or two.
TOPOMGR_API std::string format_report(const Pattern& traffic, const Allocation& allocation,
                                      const Mapping& before, const std::optional<Mapping>& after,
                                      const TimeModel& model);
} // namespace topomgr
