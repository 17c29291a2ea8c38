/* A stand-in for an MPI of the other family, whose handles are integers. */
#include <string.h>

int MPI_Get_library_version(char* version, int* length) {
    *length = (int)strlen(strcpy(version, "MPICH Version: 0.0\nmore"));
    return 0;
}

int MPI_Cart_create(int comm, int axes, const int* dims, const int* periods, int reorder, int* made) {
    *made = comm + axes + dims[0] + periods[0] + reorder;
    return 0;
}
