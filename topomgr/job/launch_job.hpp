#pragma once
#include "platforms/launch/launch.hpp"
#include "topomgr/job/engine.hpp"

namespace topomgr {
/// The job whose ranks a launch places. Empty where there is nothing to place and no option names hosts or
/// slots: the launcher then starts the ranks as it would by itself. `tasks` counts those of the traffic, if
/// any.
TOPOMGR_API std::optional<Job> job_to_launch(const Settings& settings, LauncherKind launcher,
                                             std::optional<int> tasks);

TOPOMGR_API PlacedRanks placed_ranks(const Job& job);

/// Of the batch job that these settings leave the hosts to; otherwise 1.
TOPOMGR_API int batch_components(const Settings& settings);
} // namespace topomgr
