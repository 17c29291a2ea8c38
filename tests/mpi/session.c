/* Reorders a ring without MPI_Init, and prints the old rank at each new one. Prints nothing before MPI 4. */
#include <mpi.h>
#include <stdio.h>

int main(void) {
#ifdef MPI_SESSION_NULL
    MPI_Session session;
    MPI_Group group;
    MPI_Comm all, ring;
    int rank, size, members[4], periodic = 1;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    MPI_Cart_create(all, 1, &size, &periodic, 1, &ring);
    MPI_Sendrecv_replace(&periodic, 1, MPI_INT, rank ^ 1, 0, rank ^ 1, 0, all, MPI_STATUS_IGNORE);
    MPI_Allgather(&rank, 1, MPI_INT, members, 1, MPI_INT, ring);
    if (rank == 0) {
        printf("%d %d %d %d\n", members[0], members[1], members[2], members[3]);
    }
    MPI_Comm_free(&ring);
    MPI_Comm_free(&all);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
#endif
    return 0;
}
