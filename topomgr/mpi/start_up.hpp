#pragma once
#include "topomgr/error.hpp"
#include "topomgr/export.hpp"
#include "topomgr/groups.hpp"
#include "topomgr/start_up.hpp"

#include <mpi.h>

// Every call here is collective on an intra-communicator. If one rank fails, all throw the same InputError,
// or std::bad_alloc. A failure of MPI itself goes to the communicator's error handler.
namespace topomgr::mpi {
/// The live job, numbered as in `comm`. Its tables live once per node in a shared window, until release() or
/// MPI_Finalize; destroying a TopoManager never communicates. They are private to each rank where MPI
/// offers no such window, and in a program that uses sessions without MPI_Init.
///
/// Once all of MPI_COMM_WORLD has started up, a smaller communicator gets a subset of that job, in which
/// ranks keep their T, and `options` play no part. Before that, T counts the ranks of `comm` alone.
TOPOMGR_API TopoManager start_up(MPI_Comm comm, const JobOptions& options = JobOptions::from_environment());

/// The job from an earlier start-up of these processes or of the whole world; failing that, start_up().
TOPOMGR_API TopoManager job_of(MPI_Comm comm);

/// Frees the windows that start-ups made for these processes in this order. No query may run meanwhile. A
/// TopoManager that still exists goes on working, from private memory.
TOPOMGR_API void release(MPI_Comm comm);

/// The ranks that share the caller's die, node and so on, in their old order. MPI_COMM_NULL for a rank that
/// is bound across several. The caller frees it.
TOPOMGR_API MPI_Comm split(MPI_Comm comm, Level level);

/// The caller's part when the ranks are divided into compact parts of equal size. The caller frees it.
TOPOMGR_API MPI_Comm split_compact(MPI_Comm comm, int parts);
} // namespace topomgr::mpi
