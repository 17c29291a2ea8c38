/* Starts the Charm++ drop-in on a live MPI job. Link topomgr-charm and topomgr-mpi. */
#ifndef TOPOMGR_MPI_CHARM_H
#define TOPOMGR_MPI_CHARM_H
#include "topomgr/charm/TopoManager.h"
#include "topomgr/mpi/topomgr_mpi.h"

/* Collective. From then on, TopoManager's processes are the ranks of `comm`. */
static inline topomgr_status TopoManager_startUp(MPI_Comm comm) {
    topomgr_job* job = NULL;
    const topomgr_status status = topomgr_mpi_start_up(comm, NULL, &job);
    if (status == TOPOMGR_OK) {
        int rank = 0;
        MPI_Comm_rank(comm, &rank);
        TopoManager_install(job, rank);
        topomgr_job_free(job);
    }
    return status;
}
#endif
