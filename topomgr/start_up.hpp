#pragma once
#include "topomgr/export.hpp"
#include "topomgr/job.hpp"
#include "topomgr/topo_manager.hpp"

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// Discovering a running job, on any runtime. topomgr/mpi/start_up.hpp does it on a communicator.
namespace topomgr {
/// Collective: returns every member's bytes in rank order. Their lengths differ, and may be 0.
using AllGather = std::function<std::vector<std::string>(const std::string& mine)>;

/// Collective: the live job, with its real host names and bindings. Of the options, those that list the job's
/// nodes and slots are ignored; `host` defaults to the operating system's name. The lowest rank of each node
/// discovers its layout. If any rank fails, every rank throws the same InputError, which names it.
TOPOMGR_API TopoManager start_up(int rank, const AllGather& all_gather,
                                 const JobOptions& options = JobOptions::from_environment(),
                                 const std::string& host = {});

/// What a runtime provides so that only one rank of each node talks to other nodes and holds the tables.
struct NodeRuntime {
    /// In the whole job.
    int rank = 0;
    /// Among the ranks of this node.
    AllGather on_node;
    /// Among the lowest ranks of all nodes, and called on those only.
    AllGather among_leaders;
    /// Collective on the node: copies the bytes of its lowest rank to shared memory, aligned to 8, and
    /// returns that memory on every rank.
    std::function<std::string_view(std::string_view bytes)> share;
    /// If this keeps that memory alive, the job holds on to it and never has to detach.
    std::shared_ptr<const void> memory_owner = nullptr;
};

struct SharedJob {
    TopoManager job;
    /// Call this before freeing the shared memory, while no query runs. The job and its copies then use
    /// private memory.
    std::function<void()> detach;
};

/// As start_up(), with the tables in shared memory.
TOPOMGR_API SharedJob start_up_shared(const NodeRuntime& runtime,
                                      const JobOptions& options = JobOptions::from_environment(),
                                      const std::string& host = {});

/// What a user should know before trusting a job's answers, one sentence each: what its network assumes, and
/// whether ranks are unbound.
TOPOMGR_API std::vector<std::string> caveats(const TopoManager& job);
} // namespace topomgr
