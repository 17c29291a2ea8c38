#pragma once
#include "topomgr/binding.hpp"
#include "topomgr/launched_rank.hpp"
#include "topomgr/support/settings.hpp"

namespace topomgr {
/// See setup_of_process().
TOPOMGR_API RankSetup setup_of_rank(const Settings& settings, const LaunchedRank& process);
} // namespace topomgr
