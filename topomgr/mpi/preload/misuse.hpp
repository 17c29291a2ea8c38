#pragma once
#include "topomgr/topo_manager.hpp"

#include <mpi.h>

/// Some programs pass reorder=1, ask the new communicator for their neighbours, free it unused, and send to
/// those numbers on the old one. That works only where MPI never reorders. Nothing can put such a run right,
/// as each rank already holds both of its numbers, so it is stopped before its first wrong message.
namespace topomgr::preload {
/// Watches what the program does with a communicator whose ranks we have changed. `call` made it.
void watch_renumbered(const char* call, MPI_Comm parent, MPI_Comm made, const TopoManager& job);
/// The program is making a topology from `parent`. That uses it, and explains why an earlier one was freed.
void note_new_topology(MPI_Comm parent);
} // namespace topomgr::preload
