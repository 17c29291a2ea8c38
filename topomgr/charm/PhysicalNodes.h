/* Converse's physical-node calls, for programs without Converse. They are inline, and the library defines no
 * Cmi symbol. Hosts are numbered from 0 in order of their lowest PE. */
#ifndef TOPOMGR_CHARM_PHYSICALNODES_H
#define TOPOMGR_CHARM_PHYSICALNODES_H

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif
int topomgr_charm_host_count(void);
int topomgr_charm_host_of(int pe);
int topomgr_charm_position_on_host(int pe);
/* Ascending. The library owns the list, and `pes` may be null. */
int topomgr_charm_pes_on_host(int host, int** pes);
#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

static inline int CmiCpuTopologyEnabled(void) {
    return topomgr_charm_host_count() > 0;
}
static inline int CmiNumPhysicalNodes(void) {
    return topomgr_charm_host_count();
}
static inline int CmiPhysicalNodeID(int pe) {
    return topomgr_charm_host_of(pe);
}
static inline int CmiPeOnSamePhysicalNode(int pe1, int pe2) {
    const int host = topomgr_charm_host_of(pe1);
    return host >= 0 && host == topomgr_charm_host_of(pe2);
}
static inline int CmiNumPesOnPhysicalNode(int node) {
    return topomgr_charm_pes_on_host(node, 0);
}
static inline void CmiGetPesOnPhysicalNode(int node, int** pelist, int* num) {
    const int count = topomgr_charm_pes_on_host(node, pelist);
    if (num) {
        *num = count;
    }
}
static inline int CmiGetFirstPeOnPhysicalNode(int node) {
    int* pes = 0;
    return topomgr_charm_pes_on_host(node, &pes) > 0 ? pes[0] : -1;
}
static inline int CmiPhysicalRank(int pe) {
    return topomgr_charm_position_on_host(pe);
}
#endif
