/* MPI_Alltoall with no computation: alltoall BYTES STEPS. */
#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int bytes = argc == 3 ? (int)strtol(argv[1], NULL, 10) : 1;
    const int steps = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 1;
    char* out = calloc(ranks, bytes);
    char* in = calloc(ranks, bytes);
    double seconds = 0;
    /* Step -1 opens the connections. */
    for (int step = -1; step < steps; ++step) {
        if (step == 0) {
            MPI_Barrier(MPI_COMM_WORLD);
            seconds = -MPI_Wtime();
        }
        MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);
    }
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%.3f ms per step\n", 1e3 * seconds / steps);
    }
    free(in);
    free(out);
    MPI_Finalize();
    return 0;
}
