/* Starts up twice, through PMIx or else MPI, and writes what this rank knows to the file FOLDER/RANK. */
#ifdef BY_MPI
#include "topomgr/mpi/topomgr_mpi.h"
#else
#include "topomgr/pmix/topomgr_pmix.h"
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static topomgr_status start_up(topomgr_job** job, int* rank) {
#ifdef BY_MPI
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    return topomgr_mpi_start_up(MPI_COMM_WORLD, NULL, job);
#else
    return topomgr_pmix_start_up(NULL, job, rank);
#endif
}

static void describe(const topomgr_job* job, int own, FILE* file) {
    topomgr_shape shape;
    topomgr_job_shape(job, &shape);
    for (int rank = 0; rank < shape.ranks; ++rank) {
        char host[256];
        int at[17], axes = 0, length = 0, hops = 0, cpus = 0;
        topomgr_host(job, rank, host, sizeof host, &length);
        topomgr_hops(job, own, rank, &hops);
        topomgr_cpus(job, rank, NULL, 0, &cpus);
        topomgr_coordinates(job, rank, at, 17, &axes);
        fprintf(file, "%s %d %d", host, hops, cpus);
        for (int axis = 0; axis < axes; ++axis) {
            fprintf(file, " %d", at[axis]);
        }
        fprintf(file, "\n");
    }
}

static void list_segments(FILE* file) {
    FILE* const maps = fopen("/proc/self/maps", "r");
    for (char line[4096]; fgets(line, sizeof line, maps) != NULL;) {
        fputs(strstr(line, "/dev/shm/topomgr-") ? strstr(line, "/dev/shm/") : "", file);
    }
    fclose(maps);
}

int main(int argc, char** argv) {
    (void)argc;
#ifdef BY_MPI
    MPI_Init(NULL, NULL);
#endif
    topomgr_job* job = NULL;
    int rank = getenv("PMIX_RANK") != NULL ? atoi(getenv("PMIX_RANK")) : 0;
    topomgr_status status = start_up(&job, &rank);
    topomgr_job_free(job);
    status = status == TOPOMGR_OK ? start_up(&job, &rank) : status;

    char path[4096];
    snprintf(path, sizeof path, "%s/%d", argv[1], rank);
    FILE* const file = fopen(path, "w");
    if (status == TOPOMGR_OK) {
        describe(job, rank, file);
        list_segments(file);
    } else {
        fprintf(file, "%s\n", topomgr_last_error());
    }
    fclose(file);
    topomgr_job_free(job);
#ifdef BY_MPI
    MPI_Finalize();
#endif
    return 0;
}
