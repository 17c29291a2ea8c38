/* A stand-in for the few names of Converse that ConverseRuntime.h uses. partitioned.cpp plays the runtime. */
#pragma once
#include <vector>

#define CMK_HAS_PARTITION 1
enum { PARTITION_SINGLETON, PARTITION_OTHER };

struct CmiSpanningTreeInfo {
    int parent;
    int child_count;
    int* children;
};

struct PretendConverse {
    int type;
    int own;
    int threads;
    /// Of every process in any partition.
    std::vector<int> hosts;
    /// The processes of the caller's partition.
    std::vector<int> members;
    std::vector<int> sizes;
};
extern PretendConverse pretend;

#define _partitionInfo pretend // NOLINT(bugprone-reserved-identifier)
#define CmiNumNodes() int(pretend.members.size())
#define CmiMyNode() pretend.own
#define CmiMyNodeSize() pretend.threads
#define CmiNodeFirst(process) ((process)*pretend.threads)
#define CmiPhysicalNodeID(pe) pretend.hosts.at(pretend.members.at((pe) / pretend.threads))
#define CmiNumNodesGlobal() int(pretend.hosts.size())
#define CmiMyPartition() 0
#define CmiGetNodeGlobal(process, partition) pretend.members.at(process)
#define CmiPartitionSize(partition) pretend.sizes.at(partition)
