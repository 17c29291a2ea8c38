#pragma once
#include "topomgr/error.hpp"
#include "topomgr/export.hpp"
#include "topomgr/groups.hpp"
#include "topomgr/start_up.hpp"

namespace topomgr::pmix {
struct LiveJob {
    TopoManager job;
    /// The calling process.
    int rank = 0;
};

/// Collective on the processes of the caller's PMIx namespace, from one thread of each: as
/// topomgr::start_up(). The tables live once per node, in shared memory, for as long as the job or a copy
/// does. PMIx may be initialised already, and stays so until the process exits. An Error if no launcher
/// offers PMIx, or if PMIx fails.
TOPOMGR_API LiveJob start_up(const JobOptions& options = JobOptions::from_environment());
} // namespace topomgr::pmix
