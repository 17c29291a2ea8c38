#pragma once
#include "topomgr/mpi/reorder.hpp"

#include <functional>

namespace topomgr::mpi {
/// Builds the graph on each member of the team, from the sends that all ranks passed. Pass a std::cref, so
/// that nothing is allocated outside a collective step.
using GraphMaker = std::function<TaskGraph(std::span<const Edge> all_sends)>;

/// Collective: one rank on each of the job's first nodes maps the graph, in crews that each share a
/// search. The result lacks only the new communicator.
Reordered map_as_team(MPI_Comm comm, std::span<const Edge> own_sends, const GraphMaker& make_graph,
                      const MapOptions& options);
} // namespace topomgr::mpi
