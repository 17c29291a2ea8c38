#pragma once
#include "topomgr/binding.hpp"
#include "topomgr/export.hpp"
#include "topomgr/job.hpp"
#include "topomgr/launched_rank.hpp"

namespace topomgr {
/// The calling process's slot: with a `mapping`, the one that it gives this rank; otherwise that of its local
/// rank among `ppn` or else `local_size` slots. The layout is this node's unless the options name another.
/// It stays within what the launcher and the process's variables allow, as `topomgr bind` does.
TOPOMGR_API RankSetup setup_of_process(const JobOptions& options,
                                       const LaunchedRank& process = LaunchedRank::from_environment());

/// Binds the calling thread, and the threads and programs that it starts later, to the CPUs,
/// and sets the variables. Throws Error unless the system grants all of it.
///
/// Call it before starting threads, MPI or a GPU runtime. An OpenMP runtime that reads its
/// variables when the program loads, as GCC's does, has already done so.
TOPOMGR_API void apply_setup(const RankSetup& setup);
} // namespace topomgr
