#pragma once
#include "topomgr/binding.hpp"
#include "topomgr/launched_rank.hpp"
#include "topomgr/support/settings.hpp"

#include <unistd.h>

namespace topomgr {
struct RankPlan {
    RankSetup setup;
    /// Its CPUs are those that it has already.
    bool keeps_cpus = false;
};

/// See setup_of_process(). On a layout that is not this node's, the process's real CPUs count only if it
/// `will_bind`. A process that plans for its parent names that one's `parent`.
TOPOMGR_API RankPlan plan_rank(const Settings& settings, const LaunchedRank& process, bool will_bind,
                               int parent = getppid());
} // namespace topomgr
