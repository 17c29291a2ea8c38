/* The C form of topomgr/mpi/start_up.hpp and reorder.hpp, which give each call's full contract. All calls are
 * collective. If one rank fails, all return the same status and message. */
#ifndef TOPOMGR_MPI_TOPOMGR_MPI_H
#define TOPOMGR_MPI_TOPOMGR_MPI_H
#include "topomgr/c/topomgr.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

TOPOMGR_API topomgr_status topomgr_mpi_start_up(MPI_Comm comm, const topomgr_options* options,
                                                topomgr_job** job);
TOPOMGR_API topomgr_status topomgr_mpi_release(MPI_Comm comm);
/* `level` is TOPOMGR_DIE, TOPOMGR_NODE and so on. */
TOPOMGR_API topomgr_status topomgr_mpi_split(MPI_Comm comm, int level, MPI_Comm* part);
TOPOMGR_API topomgr_status topomgr_mpi_split_compact(MPI_Comm comm, int parts, MPI_Comm* part);

/* Fills in the entries of `dims` that are 0. Null weights are equal, and null periods are all 1. */
TOPOMGR_API topomgr_status topomgr_mpi_dims_create(MPI_Comm comm, int axes, const double* weights,
                                                   const int* periods, int* dims);

/* Send your data to old rank `send_to`, and receive that of your new rank from old rank `rank`. */
typedef struct topomgr_reordering {
    int rank, send_to, moved;
    int64_t hop_bytes_before, hop_bytes_after, off_node_bytes_before, off_node_bytes_after;
} topomgr_reordering;

/* These mirror MPI's constructors, with an effort in the place of `reorder`. Null weights stand for
 * MPI_UNWEIGHTED, and `report` may be null. */
TOPOMGR_API topomgr_status topomgr_mpi_cart_create(MPI_Comm comm, int axes, const int* dims,
                                                   const int* periods, const int64_t* weights, int effort,
                                                   MPI_Comm* reordered, topomgr_reordering* report);
TOPOMGR_API topomgr_status topomgr_mpi_dist_graph_create_adjacent(
    MPI_Comm comm, int in_degree, const int* sources, const int* source_weights, int out_degree,
    const int* destinations, const int* destination_weights, MPI_Info info, int effort, MPI_Comm* reordered,
    topomgr_reordering* report);
TOPOMGR_API topomgr_status topomgr_mpi_dist_graph_create(MPI_Comm comm, int count, const int* sources,
                                                         const int* degrees, const int* destinations,
                                                         const int* weights, MPI_Info info, int effort,
                                                         MPI_Comm* reordered, topomgr_reordering* report);
/* The caller's rank sends bytes[i] to rank destinations[i]. */
TOPOMGR_API topomgr_status topomgr_mpi_reorder(MPI_Comm comm, int count, const int* destinations,
                                               const int64_t* bytes, int effort, MPI_Comm* reordered,
                                               topomgr_reordering* report);

#ifdef __cplusplus
}
#endif
#endif
