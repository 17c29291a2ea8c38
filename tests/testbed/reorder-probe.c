/* Does this MPI honour reorder=1?   reorder-probe ROWS COLUMNS   (a periodic 2D stencil)
 * For each topology constructor: how many ranks moved, how many stencil edges join two hosts. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME = MPI_MAX_PROCESSOR_NAME };
static int rows, columns, size, rank;

static void neighbours(int r, int out[4]) {
    const int y = r / columns, x = r % columns;
    out[0] = (y + 1) % rows * columns + x;
    out[1] = (y + rows - 1) % rows * columns + x;
    out[2] = y * columns + (x + 1) % columns;
    out[3] = y * columns + (x + columns - 1) % columns;
}

static void report(const char* what, MPI_Comm comm) {
    char mine[NAME] = {0}, (*host)[NAME] = calloc(size, NAME);
    int now, length, cut = 0, peer[4];
    MPI_Comm_rank(comm, &now);
    int moved = now != rank;
    MPI_Allreduce(MPI_IN_PLACE, &moved, 1, MPI_INT, MPI_SUM, comm);
    MPI_Get_processor_name(mine, &length);
    MPI_Allgather(mine, NAME, MPI_CHAR, host, NAME, MPI_CHAR, comm);
    for (int r = 0; r < size; r++) {
        neighbours(r, peer);
        for (int k = 0; k < 4; k++) {
            cut += strcmp(host[r], host[peer[k]]) != 0;
        }
    }
    if (rank == 0) {
        printf("%-20s moved %d, off-node edges %d of %d\n", what, moved, cut / 2, 2 * size);
    }
    fflush(stdout);
    free(host);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD, comm;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    if (argc != 3 || (rows = atoi(argv[1])) * (columns = atoi(argv[2])) != size) {
        if (rank == 0) {
            fprintf(stderr, "usage: reorder-probe ROWS COLUMNS (ROWS*COLUMNS ranks)\n");
        }
        MPI_Finalize();
        return 2;
    }
    int peer[4], weight[4] = {9, 9, 9, 9}, degree = 4;
    neighbours(rank, peer);
    report("world", world);
    MPI_Cart_create(world, 2, (int[]){rows, columns}, (int[]){1, 1}, 1, &comm);
    report("cart", comm);
    MPI_Dist_graph_create_adjacent(world, 4, peer, weight, 4, peer, weight, MPI_INFO_NULL, 1, &comm);
    report("dist_graph_adjacent", comm);
    MPI_Dist_graph_create(world, 1, &rank, &degree, peer, weight, MPI_INFO_NULL, 1, &comm);
    report("dist_graph", comm);
    MPI_Finalize();
    return 0;
}
