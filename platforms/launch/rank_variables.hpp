#pragma once
#include "topomgr/launched_rank.hpp"
#include "topomgr/support/environment.hpp"

namespace topomgr {
/// What the launcher's variables say of a process.
TOPOMGR_API LaunchedRank launched_rank(const Environment& environment);
} // namespace topomgr
