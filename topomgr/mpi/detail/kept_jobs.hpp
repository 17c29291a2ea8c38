#pragma once
#include "topomgr/mpi/detail/node_memory.hpp"
#include "topomgr/start_up.hpp"

#include <optional>

// The jobs of earlier start-ups, which last until they are released or MPI is finalized. All calls are
// collective, and several threads may make them at once on different communicators.
namespace topomgr::mpi {
/// Takes over the memory in which the job lies. Where no MPI_Finalize is to come, it frees that at once, and
/// the job is a private copy.
TopoManager keep_job(MPI_Comm comm, SharedJob shared, NodeMemory& memory);

enum class Reuse {
    /// Only the world's job, for a communicator that is smaller.
    part_of_world,
    /// Also the job of just these processes.
    any
};

/// The newest job that covers the communicator, numbered as there. Empty on all ranks or on none.
std::optional<TopoManager> kept_job(MPI_Comm comm, Reuse reuse);

/// Frees the memory of the jobs of these processes in this order.
void release_jobs(MPI_Comm comm);
} // namespace topomgr::mpi
