#pragma once
#include "topomgr/binding.hpp"
#include "topomgr/export.hpp"
#include "topomgr/job.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace topomgr {
/// What a process must do to take its slot. Working it out changes nothing.
struct RankSetup {
    /// The operating system's numbers, ascending.
    std::vector<int> cpus;
    /// Likewise; empty on a node with only one.
    std::vector<int> numa_nodes;
    /// The device, NIC and OpenMP variables. One without a value is to be removed.
    std::map<std::string, std::optional<std::string>> variables;
};

TOPOMGR_API RankSetup setup_of_slot(const BoundNode& node, int place);

/// A process's numbers, as far as they are known.
struct TOPOMGR_API LaunchedRank {
    std::optional<int> rank;
    std::optional<int> local_rank;
    /// The ranks on its node.
    std::optional<int> local_size;

    /// From the variables of torchrun, Open MPI, Hydra, MVAPICH, PALS, jsrun, Flux, Slurm or ALPS.
    static LaunchedRank from_environment();
};

/// The calling process's slot: with a `mapping`, the one that it gives this rank; otherwise that of its local
/// rank among `ppn` or else `local_size` slots. The layout is this node's unless the options name another.
TOPOMGR_API RankSetup setup_of_process(JobOptions options,
                                       const LaunchedRank& process = LaunchedRank::from_environment());

enum class MemoryPolicy { bind, preferred, interleave };

/// These two act on the calling thread, and on the threads and programs that it starts later. They throw
/// Error unless the system grants all that is asked.
TOPOMGR_API void bind_cpus(const std::vector<int>& cpus);
TOPOMGR_API void bind_memory(const std::vector<int>& numa_nodes, MemoryPolicy policy = MemoryPolicy::bind);
TOPOMGR_API void set_variables(const RankSetup& setup);
/// All three. Call it before starting threads, MPI or a GPU runtime. An OpenMP runtime that reads its
/// variables when the program loads, as GCC's does, has already done so.
TOPOMGR_API void apply_setup(const RankSetup& setup);
} // namespace topomgr
