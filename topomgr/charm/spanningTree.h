/* Charm++'s spanning trees. TopoManager.h has the C calls. */
#ifndef TOPOMGR_CHARM_SPANNINGTREE_H
#define TOPOMGR_CHARM_SPANNINGTREE_H
#include "TopoManager.h"

#ifndef TOPOMGR_HAS_CONVERSE
typedef struct {
    int parent;
    int child_count;
    int* children;
} CmiSpanningTreeInfo;
#endif

#ifdef __cplusplus
#include <algorithm>
#include <vector>

#pragma GCC visibility push(default)
namespace topomgr {
namespace charm {
/* Points to a CmiSpanningTreeInfo. */
void* own_tree_info(int root);
/* Reorders `members`, and returns where each subtree starts and then their number. */
std::vector<int> divide_members(std::vector<int>& members, bool are_processes, unsigned int most_branches);
} // namespace charm
} // namespace topomgr
#pragma GCC visibility pop

/* get_topo_tree_nbs(), except that it throws. The result lasts as long as the process. */
inline CmiSpanningTreeInfo* ST_RecursivePartition_getTreeInfo(int root) {
    return static_cast<CmiSpanningTreeInfo*>(topomgr::charm::own_tree_info(root));
}

/* One step of a tree of processes, or else of PEs: the subtrees below its root. */
template <typename Iterator>
class ST_RecursivePartition {
public:
    explicit ST_RecursivePartition(bool nodeTree = true, bool /*preSorted*/ = false)
        : of_processes_(nodeTree) {}

    /* The range starts with the root. Reorders the rest into subtrees that each start with their own, and
     * returns their number: at most `maxBranches` each on other hosts, in other processes and in the root's.
     */
    int buildSpanningTree(Iterator first, Iterator last, unsigned int maxBranches) {
        std::vector<int> members(first, last);
        starts_ = topomgr::charm::divide_members(members, of_processes_, maxBranches);
        std::copy(members.begin(), members.end(), first);
        first_ = first;
        return static_cast<int>(starts_.size()) - 1;
    }
    int subtreeSize(int subtree) const { return starts_.at(subtree + 1) - starts_.at(subtree); }
    Iterator begin(int subtree) const { return first_ + starts_.at(subtree); }
    Iterator end(int subtree) const { return first_ + starts_.at(subtree + 1); }

private:
    bool of_processes_;
    Iterator first_ = Iterator();
    std::vector<int> starts_;
};
#endif
#endif
