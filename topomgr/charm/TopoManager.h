/* Charm++'s TopoManager on top of topomgr, for C99 and C++11. docs/charm.md lists the differences.
 *
 * A PE is a worker, and a process holds one or more. The job is the one that TopoManager_install() was given,
 * or else the one that the TOPOMGR_ variables describe. A TopoManager_Runtime says which of its processes are
 * the caller's partition. Nothing here communicates. Any thread may query, but
 * not while another changes the job.
 *
 * The class throws a std::runtime_error for a bad argument or an unknown machine. The C calls cannot, so they
 * write the cause to standard error and give -1, or a count of 0. */
#ifndef TOPOMGR_CHARM_TOPOMANAGER_H
#define TOPOMGR_CHARM_TOPOMANAGER_H
#include <stdio.h>

#ifdef __cplusplus
#include <memory>
#include <vector>
#endif

#if !defined(__TPM_STANDALONE__) && defined(__has_include)
#if __has_include("converse.h")
#define TOPOMGR_HAS_CONVERSE
#endif
#endif

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

struct topomgr_job;
/* Uses a job from topomgr_start_up() or topomgr_mpi_start_up(), whose ranks are the processes. The handle may
 * be freed afterwards. `my_rank` is the calling process. */
void TopoManager_install(const struct topomgr_job* job, int my_rank);

/* What a runtime knows of its processes. The calls are local, and are made again after every change of the
 * job. All but the first two may be null.
 *
 * With a runtime, the job is the installed one or the one whose hosts TOPOMGR_HOSTS or TOPOMGR_ALLOCATION
 * lists. Failing both, it is the runtime's hosts with no topology. */
typedef struct TopoManager_Runtime {
    /* These four are of the caller's partition. */
    int (*process_count)(void);
    int (*own_process)(void);
    int (*threads)(void);
    /* Any number that exactly the processes of one host share. */
    int (*host_of)(int process);
    /* Among all partitions, which is how the job numbers its ranks. */
    int (*global_process_count)(void);
    int (*global_process)(int process);
    /* For TopoManager_createPartitions(): a partition's processes, or 0 for equal sizes. */
    int (*partition_size)(int partition);
} TopoManager_Runtime;
/* The first runtime stays until null removes it. It overrides the numbers of PEs and threads below. */
void TopoManager_setRuntime(const TopoManager_Runtime* runtime);

/* Takes the first `numpes` PEs of the job, or all with 0 or no argument. Calling it is optional. */
void TopoManager_init(int numpes);
/* PEs in each process. */
void TopoManager_setNumThreads(int t);
/* Asks the runtime and reads the variables again. Objects that exist keep their job. */
void TopoManager_reset(void);
/* Also forgets the number of PEs. The installed job stays, until a null one is installed. */
void TopoManager_free(void);

/* Always 3: the C calls fold further axes into z. */
void TopoManager_getDimCount(int* ndims);
/* The extents, then the most processes at one coordinate. */
void TopoManager_getDims(int* dims);
/* Of a process, without t. */
void TopoManager_getCoordinates(int rank, int* coords);
/* Of a PE, with t. */
void TopoManager_getPeCoordinates(int rank, int* coords);
/* The processes at a coordinate, in t order. */
void TopoManager_getRanks(int* rank_cnt, int* ranks, int* coords);
void TopoManager_getPeRank(int* rank, int* coords);
void TopoManager_getHopsBetweenPeRanks(int pe1, int pe2, int* hops);
void TopoManager_printAllocation(FILE* fp);
/* All processes, in an order to be cut into runs: 0 as they are, 1 by planes, 2 along a Hilbert curve, 3 by
 * bisection into `numparts` runs, of the runtime's sizes or else with the longer ones first. */
void TopoManager_createPartitions(int scheme, int numparts, int* nodeMap);

/* One process's edges in a tree that enters each host and process once. A null list means all; a list holds
 * the root. The root's parent is -1. Call free() on `children` if the count is above 0. */
void getNodeTopoTreeEdges(int node, int rootNode, int* nodes, int numnodes, unsigned int bfactor, int* parent,
                          int* child_count, int** children);
void getPETopoTreeEdges(int pe, int rootPE, int* pes, int numpes, unsigned int bfactor, int* parent,
                        int* child_count, int** children);
/* The calling process's edges in the tree of all, with a bfactor of 4. `children` lasts as long as the
 * process. */
void get_topo_tree_nbs(int root, int* parent, int* child_count, int** children);
/* Groups `pes` in place, and gives where each of the `numparts` groups starts. */
void partitionPEs(int* pes, int numpes, int numparts, int* part_offsets);

#ifndef __cplusplus
#define TopoManager_init(...) TopoManager_init(__VA_ARGS__ + 0)
#else
}

inline void TopoManager_init() {
    TopoManager_init(0);
}

namespace topomgr {
namespace charm {
class Machine;
}
} // namespace topomgr

/* Cheap to construct and to copy, and safe to share between threads. t counts the earlier PEs at a
 * coordinate. */
class TopoManager {
public:
    TopoManager();
    /* A torus of its own, numbered with T fastest, then X, Y and Z. */
    TopoManager(int NX, int NY, int NZ, int NT);
    /* Valid until TopoManager_install(), _init(), _setNumThreads(), _reset() or _free(). */
    static TopoManager* getTopoManager();

    int getDimNX() const;
    int getDimNY() const;
    int getDimNZ() const;
    int getDimNT() const;
    int getDimX() const;
    int getDimY() const { return getDimNY(); }
    int getDimZ() const { return getDimNZ(); }
    /* 3, unless a grid has more axes. The x, y, z calls then fold those into z. */
    int getNumDims() const;
    /* -1 beyond getNumDims(). */
    int getDimSize(unsigned int i) const;
    bool haveTopologyInfo() const;
    int getProcsPerNode() const { return getDimNT(); }
    bool hasMultipleProcsPerNode() const { return getDimNT() > 1; }

    void rankToCoordinates(int pe, std::vector<int>& coords) const;
    void rankToCoordinates(int pe, int& x, int& y, int& z) const;
    void rankToCoordinates(int pe, int& x, int& y, int& z, int& t) const;
    void rankToCoordinates(int pe, int& a, int& b, int& c, int& d, int& e, int& t) const;
    /* -1 where the job has no PE. */
    int coordinatesToRank(int x, int y, int z) const;
    int coordinatesToRank(int x, int y, int z, int t) const;
    int coordinatesToRank(int a, int b, int c, int d, int e, int t) const;

    int getHopsBetweenRanks(int pe1, int pe2) const;
    /* `pe1` points to getNumDims() coordinates. */
    int getHopsBetweenRanks(int* pe1, int pe2) const;
    int absX(int d) const;
    int absY(int d) const;
    int absZ(int d) const;
    /* An index into `pes`. */
    int pickClosestRank(int mype, int* pes, int n) const;
    /* Fills `idx` with indices into `pes`, nearest first; ties keep their order. */
    void sortRanksByHops(int pe, int* pes, int* idx, int n) const;
    void sortRanksByHops(int* pe, int* pes, int* idx, int n) const;
    /* Whether pe1 is within `distance` hops of the middle of the shorter way from pe2 to pe3. */
    int areNeighbors(int pe1, int pe2, int pe3, int distance) const;
    void printAllocation(FILE* fp) const;

private:
    std::shared_ptr<const topomgr::charm::Machine> machine_;
};
#endif
#pragma GCC visibility pop

#include "ConverseRuntime.h"
#endif
