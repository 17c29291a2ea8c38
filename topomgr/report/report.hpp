#pragma once
#include "topomgr/job/engine.hpp"

#include <optional>
#include <string>

namespace topomgr {
/// One HTML page that needs no other file and no network: where the traffic's time goes and on whom, under
/// one placement or two. `after` is the same job with another placement. The page's size follows the job, and
/// not the machine.
TOPOMGR_API std::string format_report(const Job& job, const std::optional<Pattern>& traffic,
                                      const std::optional<Job>& after);
} // namespace topomgr
