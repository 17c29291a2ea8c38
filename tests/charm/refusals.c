/* Every C call of the drop-in with null pointers, and then with too little memory. Each must return. */
#include "../c/scarce_memory.h"
#include "PhysicalNodes.h"
#include "TopoManager.h"

#include <stdlib.h>

static void call_all(int* out, int** children, FILE* file) {
    int origin[4] = {0}, pes[2] = {3, 0}, count;
    TopoManager_getDimCount(out);
    TopoManager_getDims(out);
    TopoManager_getCoordinates(0, out);
    TopoManager_getPeCoordinates(0, out);
    TopoManager_getRanks(&count, out, origin);
    TopoManager_getRanks(out, pes, origin);
    TopoManager_getPeRank(out, origin);
    TopoManager_getPeRank(&count, out);
    TopoManager_getHopsBetweenPeRanks(0, 1, out);
    TopoManager_printAllocation(file);
    TopoManager_createPartitions(3, 2, out);
    partitionPEs(pes, 2, 2, out);
    getNodeTopoTreeEdges(0, 0, NULL, 0, 2, out, &count, children);
    free(children ? *children : NULL);
    getPETopoTreeEdges(0, 0, NULL, 0, 2, &count, out, children);
    free(children ? *children : NULL);
    get_topo_tree_nbs(0, &count, &count, children);
    CmiGetPesOnPhysicalNode(0, children, out);
}

int main(int argc, char** argv) {
    int out[8], *children, shortages = 0;
    if (argc == 1) {
        call_all(NULL, NULL, NULL);
        return 0;
    }
    FILE* const file = fopen(argv[1], "w");
    for (long limit = 0;; limit = next_allocation_limit(limit), shortages++) {
        limit_allocations(limit);
        TopoManager_free();
        TopoManager_install(NULL, 0);
        TopoManager_setNumThreads(1);
        TopoManager_reset();
        TopoManager_init(4);
        call_all(out, &children, file);
        if (!lift_allocation_limit()) {
            break;
        }
    }
    fclose(file);
    TopoManager_getDims(out);
    printf("%d shortages, then %d nodes\n", shortages, out[0]);
    return 0;
}
