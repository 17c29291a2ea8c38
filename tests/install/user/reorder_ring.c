/* Renumbers a ring of all ranks. Each prints its new rank and its host. With PLAIN_MPI, it knows nothing of
 * topomgr. */
#ifdef PLAIN_MPI
#include <mpi.h>
#else
#include <topomgr/mpi/topomgr_mpi.h>
#endif

#include <stdio.h>

int main(int argc, char** argv) {
    const int periodic = 1;
    int size = 0, rank = 0, length = 0;
    char host[MPI_MAX_PROCESSOR_NAME];
    MPI_Comm ring = MPI_COMM_NULL;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
#ifdef PLAIN_MPI
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 1, &ring);
#else
    topomgr_mpi_cart_create(MPI_COMM_WORLD, 1, &size, &periodic, NULL, TOPOMGR_EFFORT_DEFAULT, &ring, NULL);
#endif
    MPI_Comm_rank(ring, &rank);
    MPI_Get_processor_name(host, &length);
    printf("%d %s\n", rank, host);
    MPI_Comm_free(&ring);
    return MPI_Finalize();
}
