#pragma once
#include "topomgr/export.hpp"
#include "topomgr/job.hpp"

namespace topomgr {
/// The job's nodes, slots and node layouts, and where they were found.
///
/// Outside a job and with no machine described, that is this machine with its own layout. A host file or a
/// rankfile in `mapping` supplies the hosts if nothing else does, and a rankfile puts its ranks on its cores.
TOPOMGR_API Allocation discover_allocation(const JobOptions& options, MachineSources& sources);
} // namespace topomgr
