/* The Charm++ drop-in from C, on the job that MPI started. An argument names a file for the allocation. */
#include "PhysicalNodes.h"
#include "topomgr/mpi/charm.h"

int main(int argc, char** argv) {
    int pe, dims[4], at[4], parent, child_count, *children;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &pe);
    const topomgr_status status = TopoManager_startUp(MPI_COMM_WORLD);
    MPI_Finalize();
    TopoManager_init();
    TopoManager_getDims(dims);
    TopoManager_getPeCoordinates(pe, at);
    get_topo_tree_nbs(0, &parent, &child_count, &children);
    printf("PE %d: t %d of %d, host %d, parent %d\n", pe, at[3], dims[3], CmiPhysicalNodeID(pe), parent);
    if (argc > 1 && pe == 0) {
        FILE* file = fopen(argv[1], "w");
        TopoManager_printAllocation(file);
        fclose(file);
    }
    return status;
}
