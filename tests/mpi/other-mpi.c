/* A stand-in for another MPI, whose handles are integers. It calls itself what $OTHER_MPI says. */
#include <stdlib.h>
#include <string.h>

int MPI_Get_library_version(char* version, int* length) {
    *length = (int)strlen(strcpy(version, getenv("OTHER_MPI")));
    return 0;
}

int MPI_Cart_create(int comm, int axes, const int* dims, const int* periods, int reorder, int* made) {
    *made = comm + axes + dims[0] + periods[0] + reorder;
    return 0;
}
