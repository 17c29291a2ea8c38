/* many-graphs REORDER: calls MPI_Dist_graph_create on parents that have seen from 14 to 23 non-blocking
 * collectives. After 23, Open MPI 4.1.4 mostly hangs; a split of the parent counts for several. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { EDGES = 20000, ROUNDS = 4 };

/* Returns how many edges the caller has. */
static int create_after(int collectives, int reorder) {
    static int destinations[EDGES], weights[EDGES];
    int rank, size, in, out, weighted;
    MPI_Comm parent, graph;
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_rank(parent, &rank);
    MPI_Comm_size(parent, &size);
    MPI_Request requests[32];
    for (int count = 0; count < collectives; count++) {
        MPI_Ibarrier(parent, &requests[count]);
    }
    MPI_Waitall(collectives, requests, MPI_STATUSES_IGNORE);
    /* Rank 0 is still receiving these edges when other ranks have gone on to the next step. */
    const int source = 0, degree = EDGES;
    MPI_Dist_graph_create(parent, rank == size - 1, &source, &degree, destinations, weights, MPI_INFO_NULL,
                          reorder, &graph);
    MPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted);
    MPI_Comm_free(&graph);
    MPI_Comm_free(&parent);
    return out;
}

int main(int argc, char** argv) {
    int edges = 0;
    MPI_Init(&argc, &argv);
    for (int round = 0; round < ROUNDS; round++) {
        for (int collectives = 14; collectives < 24; collectives++) {
            edges += create_after(collectives, atoi(argv[1]));
        }
    }
    if (edges > 0) {
        printf("%d graphs\n", edges / EDGES);
    }
    MPI_Finalize();
    return 0;
}
