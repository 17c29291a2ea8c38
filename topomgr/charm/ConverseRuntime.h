/* Where Converse's header is on the include path, makes Converse the TopoManager_Runtime as the program
 * loads. TopoManager.h includes this. Define __TPM_STANDALONE__ to do without. */
#include "TopoManager.h"

#if defined(TOPOMGR_HAS_CONVERSE) && !defined(TOPOMGR_CHARM_CONVERSERUNTIME_H)
#define TOPOMGR_CHARM_CONVERSERUNTIME_H
#include "converse.h"

static inline int topomgr_converse_process_count(void) {
    return CmiNumNodes();
}
static inline int topomgr_converse_own_process(void) {
    return CmiMyNode();
}
static inline int topomgr_converse_threads(void) {
    return CmiMyNodeSize();
}
static inline int topomgr_converse_host_of(int process) {
    return CmiPhysicalNodeID(CmiNodeFirst(process));
}
static inline int topomgr_converse_global_process_count(void) {
    return CmiNumNodesGlobal();
}
static inline int topomgr_converse_global_process(int process) {
    return CmiGetNodeGlobal(process, CmiMyPartition());
}
#if CMK_HAS_PARTITION
/* Converse poses as a single partition exactly while it asks for the real ones. */
static inline int topomgr_converse_partition_size(int partition) {
    return _partitionInfo.type == PARTITION_SINGLETON ? CmiPartitionSize(partition) : 0;
}
#else
#define topomgr_converse_partition_size NULL
#endif

__attribute__((constructor)) static void topomgr_converse_set_runtime(void) {
    const TopoManager_Runtime converse = {topomgr_converse_process_count,
                                          topomgr_converse_own_process,
                                          topomgr_converse_threads,
                                          topomgr_converse_host_of,
                                          topomgr_converse_global_process_count,
                                          topomgr_converse_global_process,
                                          topomgr_converse_partition_size};
    TopoManager_setRuntime(&converse);
}
#endif
