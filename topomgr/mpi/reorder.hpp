#pragma once
#include "topomgr/cost.hpp"
#include "topomgr/error.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapper.hpp"
#include "topomgr/stencil.hpp"

#include <mpi.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// Every call here is collective, takes the same options on every rank, and finds the job with job_of(). If
// one rank fails, all throw the same InputError, or std::bad_alloc. No process moves: each takes over another
// rank's number, and its work.
namespace topomgr::mpi {
struct Reordered {
    /// The caller frees it. MPI_COMM_NULL for a process that a smaller grid or graph leaves out.
    MPI_Comm comm = MPI_COMM_NULL;
    /// The caller's rank in it, which is also the old rank of the process that has the data for that rank.
    int rank = 0;
    /// The old rank of the process that now has the caller's old number, and so needs its data.
    int send_to = 0;
    /// How many processes changed their number.
    int moved = 0;
    HopCost before{};
    HopCost after{};
    /// On old rank 0 only: slot_of(k) is the old rank of the process that takes rank k.
    std::optional<Mapping> placement{};
};

/// MPI_Cart_create with reorder=1. `weights` has the bytes between two neighbours along each axis, or is
/// empty.
TOPOMGR_API Reordered cart_create(MPI_Comm comm, std::span<const int> dims, std::span<const int> periods,
                                  std::span<const std::int64_t> weights = {}, const MapOptions& options = {});

struct Neighbours {
    std::span<const int> ranks;
    /// Left out, they stand for MPI_UNWEIGHTED. A list without ranks suits a graph of either kind.
    std::optional<std::span<const int>> weights{};
};

/// MPI_Dist_graph_create_adjacent with reorder=1. The process that takes rank k gets the lists that old rank
/// k passed. MPI_PROC_NULL in a list is handed on to MPI.
TOPOMGR_API Reordered dist_graph_create_adjacent(MPI_Comm comm, Neighbours sources, Neighbours destinations,
                                                 MPI_Info info = MPI_INFO_NULL,
                                                 const MapOptions& options = {});

/// MPI_Dist_graph_create with reorder=1.
TOPOMGR_API Reordered dist_graph_create(MPI_Comm comm, std::span<const int> sources,
                                        std::span<const int> degrees, Neighbours destinations,
                                        MPI_Info info = MPI_INFO_NULL, const MapOptions& options = {});

/// MPI_Graph_create with reorder=1.
TOPOMGR_API Reordered graph_create(MPI_Comm comm, std::span<const int> index, std::span<const int> edges,
                                   const MapOptions& options = {});

/// A communicator without a topology, numbered for this traffic among ranks. Any rank may pass any of the
/// sends.
TOPOMGR_API Reordered reorder(MPI_Comm comm, std::span<const Edge> sends, const MapOptions& options = {});

/// MPI_Dims_create for this communicator on this machine: the ranks along each axis of the grid that maps
/// with the fewest hop-bytes. Map that grid with weight x ranks on each axis.
TOPOMGR_API std::vector<int> dims_create(MPI_Comm comm, std::span<const DomainAxis> axes);
} // namespace topomgr::mpi
