/* halo_reorder [--keep-order]: a halo exchange round a ring of slabs. Each rank has read its slab before the
 * ranks are renumbered, so the slabs move once. */
#include <topomgr/mpi/topomgr_mpi.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { FACE = 1 << 15, STEPS = 40 };
static double slab[FACE], halos[2][FACE];

int main(int argc, char** argv) {
    const int periodic = 1;
    int rank, size, wrong = 0;
    MPI_Comm ring;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    slab[0] = rank;

    topomgr_reordering plan;
    if (argc > 1 && strcmp(argv[1], "--keep-order") == 0) {
        MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &ring);
    } else if (topomgr_mpi_cart_create(MPI_COMM_WORLD, 1, &size, &periodic, NULL, TOPOMGR_EFFORT_DEFAULT,
                                       &ring, &plan) == TOPOMGR_OK) {
        MPI_Sendrecv_replace(slab, FACE, MPI_DOUBLE, plan.send_to, 0, plan.rank, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
        if (rank == 0) {
            printf("%d ranks renumbered: off-node bytes %" PRId64 " -> %" PRId64 "\n", plan.moved,
                   plan.off_node_bytes_before, plan.off_node_bytes_after);
        }
    } else {
        fprintf(stderr, "%s\n", topomgr_last_error());
        MPI_Finalize();
        return 1;
    }

    int left, right;
    MPI_Cart_shift(ring, 0, 1, &left, &right);
    for (int step = 0; step < STEPS; step++) {
        MPI_Neighbor_allgather(slab, FACE, MPI_DOUBLE, halos, FACE, MPI_DOUBLE, ring);
        wrong |= halos[0][0] != left || halos[1][0] != right;
    }
    MPI_Comm_free(&ring);
    MPI_Finalize();
    return wrong;
}
