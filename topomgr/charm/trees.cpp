#include "topomgr/charm/instance.hpp"
#include "topomgr/charm/spanningTree.h"
#include "topomgr/queries/tree_steps.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

using namespace topomgr::charm;
using topomgr::InputError;
using topomgr::TreeEdges;
using topomgr::c::array;
using topomgr::c::required;

namespace {
/// A tree's members, which are PEs or else processes. A process stands in the tree as its first PE.
struct Members {
    const Machine& machine;
    bool are_processes;

    [[nodiscard]] int stride() const { return are_processes ? machine.threads() : 1; }
    [[nodiscard]] int pe_of(int member) const { return stride() == 1 ? member : machine.first_pe_of(member); }

    void to_pes(std::vector<int>& members) const {
        for (int& member : stride() == 1 ? std::span<int>() : members) {
            member = pe_of(member);
        }
    }
    void from_pes(std::vector<int>& pes) const {
        for (int& pe : stride() == 1 ? std::span<int>() : pes) {
            pe /= stride();
        }
    }
    [[nodiscard]] topomgr::TreeShape shape(unsigned branches) const {
        return {static_cast<int>(std::min<unsigned>(branches, machine.job().rank_count())),
                machine.threads()};
    }

    /// A null list means all.
    [[nodiscard]] TreeEdges edges(int member, int root, const int* list, int count, unsigned bfactor) const {
        std::vector<int> pes(list != nullptr ? array(list, count).size()
                             : are_processes ? machine.process_count()
                                             : machine.job().rank_count());
        if (list != nullptr) {
            std::copy_n(list, count, pes.begin());
        } else {
            std::iota(pes.begin(), pes.end(), 0);
        }
        const auto found = std::ranges::find(pes, root);
        if (found == pes.end() || std::ranges::find(pes, member) == pes.end()) {
            throw InputError(std::to_string(found == pes.end() ? root : member) +
                             " is not a member of the tree");
        }
        std::rotate(pes.begin(), found, found + 1);
        to_pes(pes);
        TreeEdges edges = tree_edges(machine.job(), pes, pe_of(member), shape(bfactor));
        edges.parent = edges.parent < 0 ? -1 : edges.parent / stride();
        from_pes(edges.children);
        return edges;
    }
};

/// The caller frees the children.
CmiSpanningTreeInfo info_to_free(const TreeEdges& edges) {
    CmiSpanningTreeInfo info{edges.parent, static_cast<int>(edges.children.size()), nullptr};
    if (info.child_count > 0) {
        info.children = static_cast<int*>(std::malloc(info.child_count * sizeof(int)));
        if (info.children == nullptr) {
            throw std::bad_alloc();
        }
        std::ranges::copy(edges.children, info.children);
    }
    return info;
}

template <class Info>
void give_edges(const char* name, int* parent, int* child_count, int** children, const Info& info_in) {
    preset(parent, 1, -1);
    preset(child_count, 1, 0);
    preset(children, 1, nullptr);
    on_shared_machine(name, [&](const Machine& machine) {
        required(parent);
        required(child_count);
        required(children);
        const CmiSpanningTreeInfo info = info_in(machine);
        *parent = info.parent;
        *child_count = info.child_count;
        *children = info.children;
    });
}
} // namespace

void* topomgr::charm::own_tree_info(int root) {
    return &kept_tree(root, [&](const Machine& machine) {
        constexpr unsigned bfactor = 4;
        const int own = current_request().own_process(machine.process_count());
        return info_to_free(Members{machine, true}.edges(own, root, nullptr, 0, bfactor));
    });
}

std::vector<int> topomgr::charm::divide_members(std::vector<int>& members, bool are_processes,
                                                unsigned int most_branches) {
    if (members.size() == 1) {
        return {1};
    }
    const Members kind{*shared_machine(), are_processes};
    kind.to_pes(members);
    std::vector<int> starts = divide_into_subtrees(kind.machine.job(), members, kind.shape(most_branches));
    kind.from_pes(members);
    return starts;
}

void getNodeTopoTreeEdges(int node, int rootNode, int* nodes, int numnodes, unsigned int bfactor, int* parent,
                          int* child_count, int** children) {
    give_edges(__func__, parent, child_count, children, [&](const Machine& machine) {
        return info_to_free(Members{machine, true}.edges(node, rootNode, nodes, numnodes, bfactor));
    });
}

void getPETopoTreeEdges(int pe, int rootPE, int* pes, int numpes, unsigned int bfactor, int* parent,
                        int* child_count, int** children) {
    give_edges(__func__, parent, child_count, children, [&](const Machine& machine) {
        return info_to_free(Members{machine, false}.edges(pe, rootPE, pes, numpes, bfactor));
    });
}

void get_topo_tree_nbs(int root, int* parent, int* child_count, int** children) {
    give_edges(__func__, parent, child_count, children,
               [&](const Machine&) { return *ST_RecursivePartition_getTreeInfo(root); });
}
