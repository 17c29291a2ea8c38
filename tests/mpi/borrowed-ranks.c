/* borrowed-ranks MODE: makes a ring with reorder=1, asks it for neighbours, and frees it unused. Only the
 * mode "wrong" then takes those numbers for the world's. Each rank ends by saying whether it heard from the
 * right one. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int size, periodic = 1;

static int pass_round(MPI_Comm comm, int own, int left, int right) {
    MPI_Sendrecv_replace(&own, 1, MPI_INT, right, 0, left, 0, comm, MPI_STATUS_IGNORE);
    return own == left;
}

static int pass_in_order(MPI_Comm comm) {
    int own;
    MPI_Comm_rank(comm, &own);
    return pass_round(comm, own, (own + size - 1) % size, (own + 1) % size);
}

int main(int argc, char** argv) {
#define IS(mode) (strcmp(argv[1], mode) == 0)
    int own, left, right, is_right = 1;
    MPI_Comm world = MPI_COMM_WORLD, ring, heir = MPI_COMM_NULL;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(world, &size);
    MPI_Cart_create(world, 1, &size, &periodic, 1, &ring);
    MPI_Comm_rank(ring, &own);
    MPI_Cart_shift(ring, 0, 1, &left, &right);
    if (IS("dup")) {
        MPI_Comm_dup(ring, &heir);
    } else if (IS("sub")) {
        MPI_Cart_sub(ring, &periodic, &heir);
    } else if (IS("group")) {
        MPI_Group group;
        MPI_Comm_group(ring, &group);
        MPI_Comm_create(world, group, &heir);
    } else if (IS("world-first")) {
        is_right = pass_in_order(world) && pass_round(ring, own, left, right);
    }
    MPI_Comm_free(&ring);
    if (IS("again")) {
        MPI_Cart_create(world, 1, &size, &periodic, 1, &heir);
    }
    if (IS("wrong")) {
        is_right = pass_round(world, own, left, right);
    } else if (IS("only-ask")) {
        MPI_Bcast(&is_right, 1, MPI_INT, 1, world);
    } else {
        is_right &= pass_in_order(world) && (heir == MPI_COMM_NULL || pass_in_order(heir));
    }
    printf("%s\n", is_right ? "right" : "wrong");
    return MPI_Finalize();
}
