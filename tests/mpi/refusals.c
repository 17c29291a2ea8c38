/* refusals [memory]: the C and Fortran calls at the wrong time and with one rank's bad arguments, or those
 * and the preload library with one rank short of memory. Runs on 2 ranks. */
#include "../c/expect.h"
#include "../c/scarce_memory.h"
#include "topomgr/mpi/topomgr_mpi.h"

#include <limits.h>

topomgr_status topomgr_mpi_split_f(MPI_Fint comm, int level, MPI_Fint* part);

enum { CALLS = 8, FAST = TOPOMGR_EFFORT_FAST };
static int rank;

/* A valid call, unless `spoil` takes away the place for its result. */
static int call(int index, MPI_Comm comm, int spoil) {
    const int one = 1, two = 2, other = 1 - rank;
    const int64_t bytes = 1;
    int dims = 0, status;
    topomgr_job* job = NULL;
    MPI_Comm made = MPI_COMM_NULL, *const out = spoil ? NULL : &made;
    if (index == 0) {
        status = topomgr_mpi_split(comm, TOPOMGR_NODE, out);
    } else if (index == 1) {
        status = topomgr_mpi_split_compact(comm, 2, out);
    } else if (index == 2) {
        status = topomgr_mpi_dims_create(comm, 1, NULL, NULL, spoil ? NULL : &dims);
    } else if (index == 3) {
        status = topomgr_mpi_cart_create(comm, 1, &two, &one, NULL, FAST, out, NULL);
    } else if (index == 4) {
        status = topomgr_mpi_dist_graph_create_adjacent(comm, 1, &other, &one, 1, &other, &one, MPI_INFO_NULL,
                                                        FAST, out, NULL);
    } else if (index == 5) {
        status =
            topomgr_mpi_dist_graph_create(comm, 1, &rank, &one, &other, NULL, MPI_INFO_NULL, FAST, out, NULL);
    } else if (index == 6) {
        status = topomgr_mpi_reorder(comm, 1, &other, &bytes, FAST, out, NULL);
    } else {
        status = topomgr_mpi_start_up(comm, NULL, spoil ? NULL : &job);
    }
    if (made != MPI_COMM_NULL) {
        MPI_Comm_free(&made);
    }
    topomgr_job_free(job);
    return status;
}

static void expect_all_refuse(MPI_Comm comm, int spoil, const char* cause) {
    for (int index = 0; index < CALLS; index++) {
        EXPECT(REFUSES(call(index, comm, spoil), cause));
    }
}

static void while_mpi_is_not_running(void) {
    MPI_Fint part;
    expect_all_refuse(MPI_COMM_WORLD, 0, "MPI is not running");
    EXPECT(REFUSES(topomgr_mpi_release(MPI_COMM_WORLD), "MPI is not running"));
    EXPECT(REFUSES(topomgr_mpi_split_f(0, TOPOMGR_NODE, &part), "MPI is not running"));
}

static void bad_arguments(void) {
    const MPI_Comm world = MPI_COMM_WORLD;
    const int both[2] = {0, 1}, huge[2] = {INT_MAX, INT_MAX}, beyond = 2 * rank;
    int* volatile empty = MPI_WEIGHTS_EMPTY;
    MPI_Comm made, inter;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, world, 1 - rank, 0, &inter);
    expect_all_refuse(inter, 0, "intra-communicator");
    MPI_Comm_free(&inter);
    expect_all_refuse(MPI_COMM_NULL, 0, "intra-communicator");
    expect_all_refuse(world, rank == 1, "rank 1: a handle or pointer that the call needs is null");
    EXPECT(REFUSES(topomgr_mpi_split(world, INT_MAX, &made), "no level") && made == MPI_COMM_NULL);
    EXPECT(REFUSES(topomgr_mpi_split_compact(world, INT_MIN, &made), "parts"));
    EXPECT(REFUSES(topomgr_mpi_cart_create(world, 2, huge, both, NULL, FAST, &made, NULL), "from 1 to 2"));
    EXPECT(REFUSES(
        topomgr_mpi_dist_graph_create(world, 2, both, huge, both, NULL, MPI_INFO_NULL, FAST, &made, NULL),
        "4294967294 entries"));
    EXPECT(REFUSES(topomgr_mpi_dist_graph_create_adjacent(world, rank, both, empty, 0, NULL, empty,
                                                          MPI_INFO_NULL, FAST, &made, NULL),
                   "rank 1: it passed 1 edges without their weights"));
    EXPECT(REFUSES(topomgr_mpi_dist_graph_create_adjacent(world, 1, &beyond, NULL, 0, NULL, NULL,
                                                          MPI_INFO_NULL, FAST, &made, NULL),
                   "rank 1: it passed an edge from 2 to 1"));
}

/* MPI_Finalize calls this after the library's own callback. */
static int start_up_late(MPI_Comm self, int key, void* value, void* job) {
    (void)self, (void)key, (void)value;
    EXPECT(!topomgr_mpi_start_up(MPI_COMM_WORLD, NULL, job));
    return MPI_SUCCESS;
}

static int call_preload(void) {
    int one = 1, two = 2;
    MPI_Comm ring;
    const int status = MPI_Cart_create(MPI_COMM_WORLD, 1, &two, &one, 1, &ring);
    MPI_Sendrecv_replace(&one, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, ring, MPI_STATUS_IGNORE);
    MPI_Comm_free(&ring);
    return status;
}

/* Returns how often memory ran out. One index more than the calls stands for the preload library. */
static int run_short(int index, int poor_rank) {
    for (long limit = 0, shortages = 0;; limit += 1 + limit / 4, shortages++) {
        limit_allocations(rank == poor_rank ? limit : -1);
        /* Start-up reads JSON, whose destructor allocates lists of values, and ends the job if it cannot. */
        spare_allocations_of(index == CALLS - 1 ? 16 : 0);
        const int status = index == CALLS ? call_preload() : call(index, MPI_COMM_WORLD, 0);
        int seen[3] = {lift_allocation_limit(), status, -status};
        MPI_Allreduce(MPI_IN_PLACE, seen, 3, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        EXPECT(seen[1] == -seen[2] && (status == 0 || (seen[0] && status == TOPOMGR_NO_MEMORY)));
        if (!seen[0]) {
            return (int)shortages;
        }
    }
}

int main(int argc, char** argv) {
    topomgr_job* late = NULL;
    int key, hops, shortages = 0;
    while_mpi_is_not_running();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, start_up_late, &key, &late);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    bad_arguments();
    for (int index = 0; argc > 1 && index <= CALLS; index++) {
        shortages += run_short(index, 0);
        shortages += run_short(index, 1);
    }
    MPI_Finalize();
    while_mpi_is_not_running();
    EXPECT(!topomgr_hops(late, 0, 1, &hops) && hops == 2);
    topomgr_job_free(late);
    if (rank == 0) {
        printf("%d shortages\n", shortages);
    }
    return failures != 0;
}
