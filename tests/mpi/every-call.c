/* Four ranks make one kind of call in each phase, with blocks of 1,000 bytes. Rank 0 prints each phase's
 * name. */
#include <mpi.h>
#include <stdio.h>

enum { RANKS = 4, BLOCK = 1000, INTS = BLOCK / 4 };
static char out[RANKS * RANKS * BLOCK], in[RANKS * RANKS * BLOCK];
static int rank, next, previous;
static MPI_Comm world;
static MPI_Request request;
/* Rank r has r + 1 blocks. */
static const int growing[RANKS] = {BLOCK, 2 * BLOCK, 3 * BLOCK, 4 * BLOCK};
static const int starts[RANKS] = {0, 4 * BLOCK, 8 * BLOCK, 12 * BLOCK};

static void phase(const char* name) {
    static int count;
    MPI_Pcontrol(++count);
    if (rank == 0) {
        printf("%s\n", name);
    }
}

static void finish(void) {
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void one_sided(void) {
    MPI_Win window;
    MPI_Comm reversed;
    MPI_Comm_split(world, 0, -rank, &reversed);
    MPI_Win_create(in, sizeof in, 1, MPI_INFO_NULL, reversed, &window);
    const int target = RANKS - 1 - next;
    MPI_Win_fence(0, window);
    phase("put");
    MPI_Put(out, BLOCK, MPI_CHAR, target, 0, BLOCK, MPI_CHAR, window);
    MPI_Win_fence(0, window);
    phase("get");
    MPI_Get(out, BLOCK, MPI_CHAR, target, 0, BLOCK, MPI_CHAR, window);
    MPI_Win_fence(0, window);
    phase("accumulate");
    MPI_Accumulate(out, INTS, MPI_INT, target, 0, INTS, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(0, window);
    phase("get-accumulate");
    MPI_Get_accumulate(out, INTS, MPI_INT, out + BLOCK, INTS, MPI_INT, target, 0, INTS, MPI_INT, MPI_SUM,
                       window);
    MPI_Win_fence(0, window);
    phase("fetch-only");
    MPI_Fetch_and_op(NULL, out, MPI_INT, target, 0, MPI_NO_OP, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Comm_free(&reversed);
}

static void rooted(void) {
    phase("broadcast");
    MPI_Bcast(out, BLOCK, MPI_CHAR, 2, world);
    phase("reduce");
    MPI_Ireduce(out, in, INTS, MPI_INT, MPI_SUM, 1, world, &request);
    finish();
    phase("gather");
    MPI_Gather(rank == 3 ? MPI_IN_PLACE : out, rank == 3 ? 0 : BLOCK,
               rank == 3 ? MPI_DATATYPE_NULL : MPI_CHAR, in, BLOCK, MPI_CHAR, 3, world);
    phase("gatherv");
    MPI_Gatherv(out, growing[rank], MPI_CHAR, in, growing, starts, MPI_CHAR, 0, world);
    phase("scatter");
    MPI_Scatter(out, BLOCK, MPI_CHAR, in, BLOCK, MPI_CHAR, 1, world);
    phase("scatterv");
    MPI_Iscatterv(out, growing, starts, MPI_CHAR, in, growing[rank], MPI_CHAR, 0, world, &request);
    finish();
    phase("scan");
    MPI_Scan(out, in, INTS, MPI_INT, MPI_SUM, world);
}

static void among_all(void) {
    const int own[RANKS] = {growing[rank], growing[rank], growing[rank], growing[rank]};
    const MPI_Datatype chars[RANKS] = {MPI_CHAR, MPI_CHAR, MPI_CHAR, MPI_CHAR};
    phase("allreduce");
    MPI_Allreduce(MPI_IN_PLACE, in, 4 * BLOCK, MPI_INT, MPI_SUM, world);
    phase("allgather");
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, BLOCK, MPI_CHAR, world);
    phase("allgatherv");
    MPI_Allgatherv(out, growing[rank], MPI_CHAR, in, growing, starts, MPI_CHAR, world);
    phase("reduce-scatter");
    MPI_Reduce_scatter_block(out, in, INTS, MPI_INT, MPI_SUM, world);
    phase("alltoallv");
    MPI_Alltoallv(out, own, starts, MPI_CHAR, in, growing, starts, MPI_CHAR, world);
    phase("alltoallw");
    MPI_Alltoallw(out, own, starts, chars, in, growing, starts, chars, world);
}

/* A freed communicator's handle is soon another's. */
static void in_groups(void) {
    MPI_Comm half, across;
    for (int side = 0; side < 2; side++) {
        phase(side == 0 ? "odd-and-even" : "low-and-high");
        MPI_Comm_split(world, side == 0 ? rank % 2 : rank / 2, rank, &half);
        MPI_Ialltoall(out, BLOCK, MPI_CHAR, in, BLOCK, MPI_CHAR, half, &request);
        finish();
        if (side == 0) {
            MPI_Comm_free(&half);
        }
    }
    phase("between-groups");
    MPI_Intercomm_create(half, 0, world, rank < 2 ? 2 : 0, 0, &across);
    MPI_Bcast(out, BLOCK, MPI_CHAR, rank == 1 ? MPI_ROOT : rank == 0 ? MPI_PROC_NULL : 1, across);
}

static void among_neighbours(void) {
    MPI_Comm line, ring;
    MPI_Cart_create(world, 1, (int[]){RANKS}, (int[]){0}, 0, &line);
    MPI_Dist_graph_create_adjacent(world, 1, &previous, (int[]){1}, 1, &next, (int[]){1}, MPI_INFO_NULL, 0,
                                   &ring);
    phase("neighbours-on-a-line");
    MPI_Neighbor_alltoallv(out, growing, starts, MPI_CHAR, in, (int[]){growing[1], growing[0]}, starts,
                           MPI_CHAR, line);
    phase("neighbours-in-a-graph");
    MPI_Neighbor_allgather(out, BLOCK, MPI_CHAR, in, BLOCK, MPI_CHAR, ring);
}

static void made_in_a_pause(void) {
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    MPI_Pcontrol(0);
    MPI_Alltoall_init(out, BLOCK, MPI_CHAR, in, BLOCK, MPI_CHAR, world, MPI_INFO_NULL, &request);
    for (int start = 0; start < 3; start++) {
        if (start == 1) {
            phase("persistent-collective");
        }
        MPI_Start(&request);
        finish();
    }
    MPI_Request_free(&request);
#endif
    MPI_Pcontrol(0);
    MPI_Alltoall(out, BLOCK, MPI_CHAR, in, BLOCK, MPI_CHAR, world);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &rank);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    one_sided();
    rooted();
    among_all();
    in_groups();
    among_neighbours();
    made_in_a_pause();
    return MPI_Finalize();
}
