// Places a periodic 3D array of chares in blocks, one for each router, as a Charm++ array map would. Try
//   TOPOMGR_MACHINE=torus:4x4x4 TOPOMGR_PPN=4 example-charm-block-mapper
#include "TopoManager.h"

#include <cstdio>
#include <exception>

namespace {
const int side = 16;

int in_blocks(const TopoManager& machine, int i, int j, int k) {
    const int pe = machine.coordinatesToRank(i * machine.getDimNX() / side, j * machine.getDimNY() / side,
                                             k * machine.getDimNZ() / side, k % machine.getDimNT());
    return pe >= 0 ? pe : 0; // a scattered job has holes
}

template <class Place>
int stencil_hops(const TopoManager& machine, Place place) {
    int hops = 0;
    for (int chare = 0; chare < side * side * side; ++chare) {
        const int i = chare / (side * side), j = chare / side % side, k = chare % side;
        const int pe = place(machine, i, j, k);
        hops += machine.getHopsBetweenRanks(pe, place(machine, (i + 1) % side, j, k)) +
                machine.getHopsBetweenRanks(pe, place(machine, i, (j + 1) % side, k)) +
                machine.getHopsBetweenRanks(pe, place(machine, i, j, (k + 1) % side));
    }
    return hops;
}
} // namespace

int main() {
    try {
        const TopoManager machine;
        std::printf("%d x %d x %d routers, in blocks: %d hops\n", machine.getDimNX(), machine.getDimNY(),
                    machine.getDimNZ(), stencil_hops(machine, in_blocks));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
