#pragma once
#include "topomgr/job/engine.hpp"

#include <optional>
#include <string>

namespace topomgr {
/// One HTML page that needs no other file and no network: the machine, and what the traffic does to it under
/// one placement or two. `after` is the same job with another placement.
TOPOMGR_API std::string format_report(const Job& job, const std::optional<Pattern>& traffic,
                                      const std::optional<Job>& after);
} // namespace topomgr
