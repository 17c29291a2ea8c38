/* Periodic 3D halo exchange with no computation: halo PX PY PZ BYTES STEPS.
 * Rank r sits at (r / (PY*PZ), r / PZ % PY, r % PZ). Builds with mpicc or smpicc. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc != 6 || atoi(argv[1]) * atoi(argv[2]) * atoi(argv[3]) != size) {
        if (rank == 0) {
            fprintf(stderr, "usage: halo PX PY PZ BYTES STEPS (PX*PY*PZ ranks)\n");
        }
        MPI_Finalize();
        return 2;
    }
    const int dim[3] = {atoi(argv[1]), atoi(argv[2]), atoi(argv[3])};
    const int stride[3] = {dim[1] * dim[2], dim[2], 1};
    const int bytes = atoi(argv[4]), steps = atoi(argv[5]);
    char *out = calloc(1, bytes), *in = calloc(6, bytes);

    double start = 0;
    for (int step = -1; step < steps; step++) { /* step -1 opens the connections */
        if (step == 0) {
            MPI_Barrier(MPI_COMM_WORLD);
            start = MPI_Wtime();
        }
        MPI_Request request[12];
        int n = 0;
        for (int face = 0; face < 6; face++) {
            const int d = face / 2, at = rank / stride[d] % dim[d];
            if (dim[d] == 1) {
                continue;
            }
            const int to = (at + (face % 2 ? dim[d] - 1 : 1)) % dim[d];
            const int peer = rank + (to - at) * stride[d], count = step < 0 ? 1 : bytes;
            MPI_Irecv(in + (size_t)face * bytes, count, MPI_CHAR, peer, face ^ 1, MPI_COMM_WORLD,
                      &request[n++]);
            MPI_Isend(out, count, MPI_CHAR, peer, face, MPI_COMM_WORLD, &request[n++]);
        }
        MPI_Waitall(n, request, MPI_STATUSES_IGNORE);
    }
    double mine = MPI_Wtime() - start, slowest;
    MPI_Reduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%.3f ms per step\n", 1e3 * slowest / steps);
    }
    free(in);
    free(out);
    MPI_Finalize();
    return 0;
}
