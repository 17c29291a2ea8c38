/* Three ranks. Rank 0 sends rank 1 a different power of two in bytes by each form of send, 2047 in all, and
 * rank 2 stays silent. The forms that MPI 4 added go the other way, and rank 1 prints their total. */
#include <mpi.h>
#include <stdio.h>

/* Returns the bytes that rank 1 sends. */
static int send_in_newer_ways(int rank) {
    int bytes = 0;
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    static char data[64], spare[64];
    const MPI_Comm world = MPI_COMM_WORLD;
    const int to = rank == 1 ? 0 : MPI_PROC_NULL, from = rank == 0 ? 1 : MPI_PROC_NULL;
    MPI_Request request;
    MPI_Isendrecv(data, 1, MPI_CHAR, to, 1, spare, 1, MPI_CHAR, from, 1, world, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Isendrecv_replace(data, 2, MPI_CHAR, to, 1, from, 1, world, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    bytes += 3;
#endif
/* Open MPI 5.0 has partitioned sends too, but never finishes this one over TCP. */
#if MPI_VERSION >= 4
    rank == 1 ? MPI_Psend_init(data, 2, 2, MPI_CHAR, 0, 1, world, MPI_INFO_NULL, &request)
              : MPI_Precv_init(data, 2, 2, MPI_CHAR, 1, 1, world, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    for (int part = 0; rank == 1 && part < 2; part++) {
        MPI_Pready(part, request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    MPI_Send_c(data, 8, MPI_CHAR, to, 1, world);
    MPI_Recv(spare, 8, MPI_CHAR, from, 1, world, MPI_STATUS_IGNORE);
    MPI_Sendrecv_c(data, 16, MPI_CHAR, to, 1, spare, 16, MPI_CHAR, from, 1, world, MPI_STATUS_IGNORE);
    bytes += 28;
#endif
    return rank == 1 ? bytes : 0;
}

int main(int argc, char** argv) {
    static char data[1024], spare[1024], buffer[4096];
    int rank;
    MPI_Comm world = MPI_COMM_WORLD, reversed;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(world, &rank);
    MPI_Comm_split(world, rank == 2, -rank, &reversed);
    MPI_Buffer_attach(buffer, sizeof buffer);
    if (rank == 0) {
        MPI_Send(data, 1, MPI_CHAR, 1, 0, world);
        MPI_Ssend(data, 2, MPI_CHAR, 1, 0, world);
        MPI_Bsend(data, 1, MPI_INT32_T, 1, 0, world);
        MPI_Isend(data, 1, MPI_DOUBLE, 1, 0, world, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Issend(data, 16, MPI_CHAR, 1, 0, world, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Sendrecv(data, 32, MPI_CHAR, 1, 0, spare, 1, MPI_CHAR, MPI_PROC_NULL, 0, world,
                     MPI_STATUS_IGNORE);
        MPI_Sendrecv_replace(data, 64, MPI_CHAR, 1, 0, MPI_PROC_NULL, 0, world, MPI_STATUS_IGNORE);
        MPI_Send_init(data, 128, MPI_CHAR, 1, 0, world, &request);
        for (int start = 0; start < 7; start++) {
            start % 2 ? MPI_Start(&request) : MPI_Startall(1, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        MPI_Request_free(&request);
        MPI_Send(data, 1024, MPI_CHAR, 0, 0, reversed);
        MPI_Send(data, 1000, MPI_CHAR, MPI_PROC_NULL, 0, world);
    } else if (rank == 1) {
        for (int message = 0; message < 14; message++) {
            MPI_Recv(data, 1024, MPI_BYTE, 0, 0, world, MPI_STATUS_IGNORE);
        }
        MPI_Recv(data, 1024, MPI_CHAR, 1, 0, reversed, MPI_STATUS_IGNORE);
    }
    const int newer = rank < 2 ? send_in_newer_ways(rank) : 0;
    if (newer > 0) {
        printf("%d", newer);
    }
    MPI_Comm_free(&reversed);
    MPI_Finalize();
    return 0;
}
