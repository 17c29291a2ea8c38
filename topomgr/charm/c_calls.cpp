#include "topomgr/charm/PhysicalNodes.h"
#include "topomgr/charm/TopoManager.h"
#include "topomgr/charm/instance.hpp"

#include <algorithm>

using namespace topomgr::charm;
using topomgr::c::required;

namespace {
template <class Query>
int number(const char* name, int on_failure, const Query& query) {
    int result = on_failure;
    on_shared_machine(name, [&](const Machine& machine) { result = query(machine); });
    return result;
}

/// A call that writes at least `count` numbers to `results`, all -1 if it fails.
template <class Write>
void write_numbers(const char* name, int* results, int count, const Write& write) {
    preset(results, count, -1);
    on_shared_machine(name, [&](const Machine& machine) {
        required(results);
        write(machine);
    });
}
} // namespace

void TopoManager_getDimCount(int* ndims) {
    write_numbers(__func__, ndims, 1, [&](const Machine&) { *ndims = 3; });
}

void TopoManager_getDims(int* dims) {
    write_numbers(__func__, dims, 4, [&](const Machine& machine) {
        std::ranges::copy(machine.xyz_extents(), dims);
        // Rounded up, so that getRanks() always has room.
        dims[3] = (machine.t_size() + machine.threads() - 1) / machine.threads();
    });
}

void TopoManager_getCoordinates(int rank, int* coords) {
    write_numbers(__func__, coords, 3, [&](const Machine& machine) {
        std::copy_n(machine.xyzt(machine.first_pe_of(rank)).begin(), 3, coords);
    });
}

void TopoManager_getPeCoordinates(int rank, int* coords) {
    write_numbers(__func__, coords, 4,
                  [&](const Machine& machine) { std::ranges::copy(machine.xyzt(rank), coords); });
}

void TopoManager_getRanks(int* rank_cnt, int* ranks, int* coords) {
    preset(rank_cnt, 1, 0);
    on_shared_machine(__func__, [&](const Machine& machine) {
        int& count = required(rank_cnt);
        required(ranks);
        for (int t = 0, pe = 0; (pe = machine.pe_at_xyz(&required(coords), t)) >= 0; t += machine.threads()) {
            ranks[count++] = pe / machine.threads();
        }
    });
}

void TopoManager_getPeRank(int* rank, int* coords) {
    write_numbers(__func__, rank, 1, [&](const Machine& machine) {
        required(coords);
        *rank = machine.pe_at_xyz(coords, coords[3]);
    });
}

void TopoManager_getHopsBetweenPeRanks(int pe1, int pe2, int* hops) {
    write_numbers(__func__, hops, 1, [&](const Machine& machine) { *hops = machine.job().hops(pe1, pe2); });
}

void TopoManager_printAllocation(FILE* fp) {
    on_shared_machine(__func__, [&](const Machine&) { TopoManager().printAllocation(fp); });
}

int topomgr_charm_host_count() {
    return number("CmiNumPhysicalNodes", -1,
                  [](const Machine& machine) { return machine.job().allocation().node_count(); });
}

int topomgr_charm_host_of(int pe) {
    return number("CmiPhysicalNodeID", -1, [&](const Machine& machine) { return machine.job().node_of(pe); });
}

int topomgr_charm_position_on_host(int pe) {
    return number("CmiPhysicalRank", -1,
                  [&](const Machine& machine) { return machine.job().locate(pe).place; });
}

int topomgr_charm_pes_on_host(int host, int** pes) {
    preset(pes, 1, nullptr);
    return number("CmiGetPesOnPhysicalNode", 0, [&](const Machine&) {
        std::vector<int>& list = kept_pes_on(host);
        preset(pes, 1, list.data());
        return static_cast<int>(list.size());
    });
}
