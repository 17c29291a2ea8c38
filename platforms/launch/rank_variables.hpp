#pragma once
#include "topomgr/launched_rank.hpp"
#include "topomgr/support/environment.hpp"

namespace topomgr {
/// What the launcher's variables say of a process.
TOPOMGR_API LaunchedRank launched_rank(const Environment& environment);

/// Whether srun started the process itself, so that what Slurm says of each task is said of it.
bool is_slurm_task(const LaunchedRank& process, const Environment& environment);
} // namespace topomgr
