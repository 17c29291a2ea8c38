#include "topomgr/charm/PhysicalNodes.h"
#include "topomgr/charm/TopoManager.h"
#include "topomgr/charm/instance.hpp"

#include <algorithm>

using namespace topomgr::charm;

namespace {
template <class Query>
int number(const char* name, int on_failure, const Query& query) {
    int result = on_failure;
    on_shared_machine(name, [&](const Machine& machine) { result = query(machine); });
    return result;
}
} // namespace

void TopoManager_getDimCount(int* ndims) {
    *ndims = number(__func__, -1, [](const Machine& machine) { return machine.axis_count(); });
}

void TopoManager_getDims(int* dims) {
    std::fill_n(dims, 4, -1);
    on_shared_machine(__func__, [&](const Machine& machine) {
        for (const topomgr::Axis& axis : machine.axes()) {
            *dims++ = axis.extent;
        }
        // Rounded up, so that getRanks() always has room.
        *dims = (machine.t_size() + machine.threads() - 1) / machine.threads();
    });
}

void TopoManager_getCoordinates(int rank, int* coords) {
    std::fill_n(coords, 3, -1);
    on_shared_machine(__func__, [&](const Machine& machine) {
        std::copy_n(machine.coordinates(machine.first_pe_of(rank)).begin(), machine.axis_count(), coords);
    });
}

void TopoManager_getPeCoordinates(int rank, int* coords) {
    std::fill_n(coords, 4, -1);
    on_shared_machine(__func__, [&](const Machine& machine) {
        std::copy_n(machine.coordinates(rank).begin(), machine.axis_count() + 1, coords);
    });
}

void TopoManager_getRanks(int* rank_cnt, int* ranks, int* coords) {
    *rank_cnt = 0;
    on_shared_machine(__func__, [&](const Machine& machine) {
        for (int t = 0, pe = 0; (pe = machine.pe_at(coords, t)) >= 0; t += machine.threads()) {
            ranks[(*rank_cnt)++] = pe / machine.threads();
        }
    });
}

void TopoManager_getPeRank(int* rank, int* coords) {
    *rank = number(__func__, -1, [&](const Machine& machine) {
        return machine.pe_at(coords, coords[machine.axis_count()]);
    });
}

void TopoManager_getHopsBetweenPeRanks(int pe1, int pe2, int* hops) {
    *hops = number(__func__, -1, [&](const Machine& machine) { return machine.job().hops(pe1, pe2); });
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
    return number("CmiGetPesOnPhysicalNode", 0, [&](const Machine& machine) {
        std::vector<int>& list = kept_list(List::pes_on_host, host, [&] {
            std::vector<int> ascending = machine.job().ranks_on(host);
            std::sort(ascending.begin(), ascending.end());
            return ascending;
        });
        if (pes != nullptr) {
            *pes = list.data();
        }
        return static_cast<int>(list.size());
    });
}
