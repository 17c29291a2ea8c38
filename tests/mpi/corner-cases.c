/* corner-cases REORDER: gives MPI's constructors odd and wrong arguments, the same on each of 4 ranks. Prints
 * what rank 0 can observe, none of which depends on the order of the ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static MPI_Comm parent, made;
static MPI_Errhandler handler;
static int rank, handled_code, errors_on_parent, errors_elsewhere, attribute_copies;

static void count_error(MPI_Comm* comm, int* code, ...) {
    handled_code = *code;
    *(*comm == parent ? &errors_on_parent : &errors_elsewhere) += 1;
}

static int count_copy(MPI_Comm comm, int key, void* extra, void* in, void* out, int* copied) {
    (void)comm, (void)key, (void)extra, (void)in, (void)out;
    attribute_copies++;
    *copied = 0;
    return MPI_SUCCESS;
}

/* Each case has a parent of its own, on which Open MPI cannot hang. */
static void begin(void) {
    int key;
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &parent);
    MPI_Comm_set_errhandler(parent, handler);
    MPI_Comm_create_keyval(count_copy, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(parent, key, NULL);
    MPI_Comm_free_keyval(&key);
    handled_code = errors_on_parent = errors_elsewhere = attribute_copies = 0;
    made = MPI_COMM_NULL;
}

/* A number that changes with any end or weight of the caller's edges. */
static int edge_sum(int in, int out) {
    int own, sum = 0, ends[2][8], weights[2][8] = {{0}};
    MPI_Comm_rank(made, &own);
    MPI_Dist_graph_neighbors(made, in, ends[0], weights[0], out, ends[1], weights[1]);
    for (int side = 0; side < 2; side++) {
        for (int edge = 0; edge < (side == 0 ? in : out); edge++) {
            sum += (weights[side][edge] + 1) * (ends[side][edge] + 3) * (5 * own + 7 * side + 1);
        }
    }
    return sum;
}

static void end(const char* name, int status) {
    int error_class, size = 0, kind = 0, in = 0, out = 0, edges = 0, weighted = 0, inherits = 0;
#ifndef OPEN_MPI
    /* MPICH returns success once the program's handler has seen the error. */
    status = handled_code;
#endif
    MPI_Error_class(status, &error_class);
    if (status == MPI_SUCCESS && made != MPI_COMM_NULL) {
        MPI_Errhandler own;
        MPI_Comm_size(made, &size);
        MPI_Topo_test(made, &kind);
        if (kind == MPI_DIST_GRAPH) {
            MPI_Dist_graph_neighbors_count(made, &in, &out, &weighted);
            edges = edge_sum(in, out);
        }
        MPI_Comm_get_errhandler(made, &own);
        inherits = own == handler;
        MPI_Errhandler_free(&own);
        MPI_Comm_free(&made);
    }
    MPI_Allreduce(MPI_IN_PLACE, &edges, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%s: class %d, handled %d and %d, size %d, kind %d, edges %d, weighted %d, inherits %d, "
               "copies %d\n",
               name, error_class, errors_on_parent, errors_elsewhere, size, kind, edges, weighted, inherits,
               attribute_copies);
    }
    MPI_Comm_free(&parent);
}

#define CASE(name, constructor, ...) (begin(), end(name, constructor(parent, __VA_ARGS__, reorder, &made)))
#define ADJACENT(name, ...) CASE(name, MPI_Dist_graph_create_adjacent, __VA_ARGS__, MPI_INFO_NULL)
#define DISTRIBUTED(name, ...) CASE(name, MPI_Dist_graph_create, __VA_ARGS__, MPI_INFO_NULL)

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_errhandler(count_error, &handler);
    const int reorder = atoi(argv[1]), one = 1, three = 3, beyond = 5, negative = -1, next = (rank + 1) % 4;
    const int line[2] = {rank > 0 ? rank - 1 : MPI_PROC_NULL, rank < 3 ? rank + 1 : MPI_PROC_NULL};
    int* volatile unweighted = MPI_UNWEIGHTED, * volatile empty = MPI_WEIGHTS_EMPTY;

    CASE("good: grid without axes", MPI_Cart_create, 0, &one, &one);
    CASE("good: smaller grid", MPI_Cart_create, 1, &three, &one);
    CASE("good: empty graph", MPI_Graph_create, 0, &one, &one);
    ADJACENT("good: no neighbours, weighted", 0, NULL, empty, 0, NULL, empty);
    ADJACENT("good: no neighbours, unweighted", 0, NULL, unweighted, 0, NULL, unweighted);
    ADJACENT("good: line with open ends", 2, line, unweighted, 2, line, unweighted);
    ADJACENT("good: one edge", rank == 1, line, rank == 1 ? &one : empty, rank == 0, &next,
             rank == 0 ? &one : empty);
    DISTRIBUTED("good: no edges, weighted", 0, NULL, NULL, NULL, empty);
    DISTRIBUTED("good: ring", 1, &rank, &one, &next, &three);
    DISTRIBUTED("good: all edges from one rank", rank == 2 ? 3 : 0, ((int[]){3, 0, 3}), ((int[]){2, 1, 1}),
                ((int[]){0, 3, 1, 0}), ((int[]){4, 5, 6, 7}));
    CASE("bad: grid too large", MPI_Cart_create, 1, &beyond, &one);
    CASE("bad: negative axes", MPI_Cart_create, negative, &one, &one);
    ADJACENT("bad: negative degree", negative, &next, &one, 0, NULL, empty);
    DISTRIBUTED("bad: negative sources", negative, &rank, &one, &next, &one);
#ifdef OPEN_MPI /* MPICH does not check these. */
    CASE("bad: negative tasks", MPI_Graph_create, negative, &one, &one);
    DISTRIBUTED("bad: no such destination", 1, &rank, &one, &beyond, &one);
#endif

    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &parent);
    MPI_Comm_set_errhandler(parent, handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    errors_on_parent = 0;
    end("bad: inter-communicator", MPI_Cart_create(parent, 1, &one, &one, reorder, &made));
    MPI_Comm_free(&half);
    MPI_Errhandler_free(&handler);
    MPI_Finalize();
    return 0;
}
