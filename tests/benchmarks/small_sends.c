/* Prints the nanoseconds of an 8-byte send that a rank makes to itself, with its receive and its wait. With
 * no second process in it, the figure is steady enough to show what a tool adds. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
    enum { BATCHES = 200, SENDS = 5000 };
    double out = 0, in = 0, least = 1;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = MPI_Wtime();
        for (int send = 0; send < SENDS; send++) {
            MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, comm, &request);
            MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, comm);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        const double seconds = (MPI_Wtime() - start) / SENDS;
        least = seconds < least ? seconds : least;
    }
    printf("%.1f\n", 1e9 * least);
    return MPI_Finalize();
}
