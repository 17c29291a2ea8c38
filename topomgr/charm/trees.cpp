// Partitions and spanning trees.
#include "topomgr/charm/TopoManager.h"
#include "topomgr/charm/instance.hpp"
#include "topomgr/groups.hpp"

#include <algorithm>
#include <cstdlib>

using namespace topomgr::charm;
using topomgr::InputError;
using topomgr::c::array;
using topomgr::c::required;

namespace {
/// `stride` is 1 for PEs, and the threads of a process for processes, which their first PEs then stand for.
int pe_of(const Machine& machine, int member, int stride) {
    return stride == 1 ? member : machine.first_pe_of(member);
}

std::vector<int> pes_of(const Machine& machine, const int* members, int count, int stride) {
    std::vector<int> pes;
    for (const int member : members != nullptr ? array(members, count) : std::span<const int>{}) {
        pes.push_back(pe_of(machine, member, stride));
    }
    for (int pe = 0; members == nullptr && pe < machine.job().rank_count(); pe += stride) {
        pes.push_back(pe);
    }
    return pes;
}

/// The parent, then the children.
std::vector<int> edges_of(const Machine& machine, int member, int root, const int* members, int count,
                          unsigned bfactor, int stride) {
    std::vector<int> pes = pes_of(machine, members, count, stride);
    const auto find = [&](int wanted) {
        const auto found = std::find(pes.begin(), pes.end(), pe_of(machine, wanted, stride));
        if (found == pes.end()) {
            throw InputError(std::to_string(wanted) + " is not a member of the tree");
        }
        return found;
    };
    // Sorted, so that callers who list the same members in another order get the same tree.
    std::sort(pes.begin(), pes.end());
    std::rotate(pes.begin(), find(root), find(root) + 1);
    const auto own = find(member);
    const std::vector<int> parents =
        spanning_tree(machine.job(), pes, std::min<std::size_t>(bfactor, pes.size()));
    const int parent = parents[own - pes.begin()];
    std::vector<int> edges{parent < 0 ? -1 : parent / stride};
    for (std::size_t other = 0; other < pes.size(); ++other) {
        if (parents[other] == *own) {
            edges.push_back(pes[other] / stride);
        }
    }
    return edges;
}

/// `edges_in` returns the parent and then the children, and `lend` the list of children for the caller.
template <class Edges, class Lend>
void give_edges(const char* name, int* parent, int* child_count, int** children, const Edges& edges_in,
                const Lend& lend) {
    preset(parent, 1, -1);
    preset(child_count, 1, 0);
    preset(children, 1, nullptr);
    on_shared_machine(name, [&](const Machine& machine) {
        required(parent);
        required(child_count);
        required(children);
        auto&& edges = edges_in(machine);
        *children = lend(std::span(edges).subspan(1));
        *parent = edges.front();
        *child_count = static_cast<int>(edges.size()) - 1;
    });
}

int* copy_to_free(std::span<const int> list) {
    if (list.empty()) {
        return nullptr;
    }
    auto* const copy = static_cast<int*>(std::malloc(list.size_bytes()));
    if (copy == nullptr) {
        throw std::bad_alloc();
    }
    std::copy(list.begin(), list.end(), copy);
    return copy;
}

std::vector<int> sweep(const Machine& machine, std::vector<int> pes) {
    std::sort(pes.begin(), pes.end(),
              [&](int a, int b) { return machine.coordinates(a) < machine.coordinates(b); });
    return pes;
}

std::vector<int> partition_order(const Machine& machine, int scheme, int parts) {
    std::vector<int> pes = pes_of(machine, nullptr, 0, machine.threads());
    switch (scheme) {
    case 0:
        return pes;
    case 1:
        return machine.is_grid() ? sweep(machine, pes) : curve_order(machine.job(), pes);
    case 2:
        return curve_order(machine.job(), pes);
    case 3:
        for (auto next = pes.begin(); const auto& part : compact_partitions(machine.job(), pes, parts)) {
            next = std::copy(part.begin(), part.end(), next);
        }
        return pes;
    default:
        throw InputError("there is no scheme " + std::to_string(scheme) + "; they are 0 to 3");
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

void getNodeTopoTreeEdges(int node, int rootNode, int* nodes, int numnodes, unsigned int bfactor, int* parent,
                          int* child_count, int** children) {
    const auto edges = [&](const Machine& machine) {
        return edges_of(machine, node, rootNode, nodes, numnodes, bfactor, machine.threads());
    };
    give_edges(__func__, parent, child_count, children, edges, copy_to_free);
}

void getPETopoTreeEdges(int pe, int rootPE, int* pes, int numpes, unsigned int bfactor, int* parent,
                        int* child_count, int** children) {
    const auto edges = [&](const Machine& machine) {
        return edges_of(machine, pe, rootPE, pes, numpes, bfactor, 1);
    };
    give_edges(__func__, parent, child_count, children, edges, copy_to_free);
}

void get_topo_tree_nbs(int root, int* parent, int* child_count, int** children) {
    const auto edges = [&](const Machine& machine) -> std::vector<int>& {
        return kept_list(List::tree_edges, root, [&] {
            return edges_of(machine, own_process(), root, nullptr, 0, 4, machine.threads());
        });
    };
    give_edges(__func__, parent, child_count, children, edges,
               [](std::span<int> kept) { return kept.data(); });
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
