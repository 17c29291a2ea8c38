/* neighbours REORDER: makes a ring with each of MPI's constructors, and checks by a real exchange that rank k
 * hears from k - 1 and k + 1 of the new numbering. Prints how many edges join two hosts. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int size;

static void check(const char* name, MPI_Comm ring) {
    char host[MPI_MAX_PROCESSOR_NAME] = {0}, hosts[2][MPI_MAX_PROCESSOR_NAME];
    int rank, length, heard[2];
    MPI_Comm_rank(ring, &rank);
    MPI_Get_processor_name(host, &length);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, heard, 1, MPI_INT, ring);
    MPI_Neighbor_allgather(host, sizeof host, MPI_CHAR, hosts, sizeof host, MPI_CHAR, ring);
    const int left = (rank + size - 1) % size, right = (rank + 1) % size;
    int counts[2] = {!((heard[0] == left && heard[1] == right) || (heard[0] == right && heard[1] == left)),
                     (strcmp(host, hosts[0]) != 0) + (strcmp(host, hosts[1]) != 0)};
    MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT, MPI_SUM, ring);
    if (rank == 0) {
        printf("%s: %d wrong, %d off-node\n", name, counts[0], counts[1] / 2);
    }
    MPI_Comm_free(&ring);
}

int main(int argc, char** argv) {
    int rank;
    MPI_Comm ring;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int reorder = atoi(argv[1]), periodic = 1;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, reorder, &ring);
    check("cart", ring);

    int *ends = malloc(size * sizeof(int)), *edges = malloc(2 * size * sizeof(int));
    int *sources = malloc(size * sizeof(int)), *degrees = malloc(size * sizeof(int));
    for (int k = 0; k < size; k++) {
        sources[k] = k;
        degrees[k] = 2;
        ends[k] = 2 * k + 2;
        edges[2 * k] = (k + size - 1) % size;
        edges[2 * k + 1] = (k + 1) % size;
    }
    MPI_Graph_create(MPI_COMM_WORLD, size, ends, edges, reorder, &ring);
    check("graph", ring);

    /* Each edge weighs one more than the number of the rank that it leads to. */
    const int *own = edges + 2 * rank, in[2] = {rank + 1, rank + 1}, out[2] = {own[0] + 1, own[1] + 1};
    int from[2], from_weights[2], to[2], to_weights[2], now;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, own, in, 2, own, out, MPI_INFO_NULL, reorder, &ring);
    MPI_Comm_rank(ring, &now);
    MPI_Dist_graph_neighbors(ring, 2, from, from_weights, 2, to, to_weights);
    const int weights_moved =
        from_weights[0] == now + 1 && to_weights[1] == to[1] + 1 && to[1] == edges[2 * now + 1];
    check("adjacent", ring);

    /* The last rank describes the whole graph. */
    int* volatile unweighted = MPI_UNWEIGHTED;
    MPI_Dist_graph_create(MPI_COMM_WORLD, rank == size - 1 ? size : 0, sources, degrees, edges, unweighted,
                          MPI_INFO_NULL, reorder, &ring);
    check("distributed", ring);
    free(ends);
    free(edges);
    free(sources);
    free(degrees);
    MPI_Finalize();
    return !weights_moved;
}
