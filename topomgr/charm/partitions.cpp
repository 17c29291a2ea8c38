#include "topomgr/charm/TopoManager.h"
#include "topomgr/charm/instance.hpp"
#include "topomgr/groups.hpp"

#include <algorithm>

using namespace topomgr::charm;
using topomgr::c::array;
using topomgr::c::required;

namespace {
std::vector<int> sweep(const Machine& machine, std::vector<int> pes) {
    std::sort(pes.begin(), pes.end(),
              [&](int a, int b) { return machine.coordinates(a) < machine.coordinates(b); });
    return pes;
}

std::vector<int> bisect(const Machine& machine, std::vector<int> pes, int parts) {
    const std::vector<int> sizes = current_request().partition_sizes(parts);
    const auto partitions = sizes.empty() ? compact_partitions(machine.job(), pes, parts)
                                          : compact_partitions(machine.job(), pes, sizes);
    for (auto next = pes.begin(); const std::vector<int>& part : partitions) {
        next = std::copy(part.begin(), part.end(), next);
    }
    return pes;
}

/// Of the processes' first PEs.
std::vector<int> partition_order(const Machine& machine, int scheme, int parts) {
    std::vector<int> pes(machine.process_count());
    for (int process = 0; process < machine.process_count(); ++process) {
        pes[process] = machine.first_pe_of(process);
    }
    switch (scheme) {
    case 0:
        return pes;
    case 1:
        return machine.is_grid() ? sweep(machine, pes) : curve_order(machine.job(), pes);
    case 2:
        return curve_order(machine.job(), pes);
    case 3:
        return bisect(machine, pes, parts);
    default:
        throw topomgr::InputError("there is no scheme " + std::to_string(scheme) + "; they are 0 to 3");
    }
}
} // namespace

void TopoManager_createPartitions(int scheme, int numparts, int* nodeMap) {
    preset(nodeMap, 1, -1);
    on_shared_machine(__func__, [&](const Machine& machine) {
        std::fill_n(&required(nodeMap), machine.process_count(), -1);
        for (const int pe : partition_order(machine, scheme, numparts)) {
            *nodeMap++ = pe / machine.threads();
        }
    });
}

void partitionPEs(int* pes, int numpes, int numparts, int* part_offsets) {
    preset(part_offsets, numparts, -1);
    on_shared_machine(__func__, [&](const Machine& machine) {
        required(part_offsets);
        int* next = pes;
        for (const auto& part :
             compact_partitions(machine.job(), array(pes, numpes), numparts, topomgr::Cut::whole_nodes)) {
            *part_offsets++ = static_cast<int>(next - pes);
            next = std::copy(part.begin(), part.end(), next);
        }
    });
}
