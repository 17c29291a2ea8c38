#pragma once
#include "topomgr/launched_rank.hpp"
#include "topomgr/support/environment.hpp"

#include <vector>

namespace topomgr {
/// The CPUs that the system shows a process, each list ascending. All are empty where it only pretends to be
/// on a node.
struct TOPOMGR_API ProcessCpus {
    /// `parent` is the process that launched the rank.
    static ProcessCpus of_this_process(int parent);

    std::vector<int> own;
    std::vector<int> of_parent;
    /// Those that its control group would let it move to.
    std::vector<int> reachable;
};

/// What the launcher and the user have decided about a rank's CPUs before topomgr starts. An empty list is
/// not known.
struct GivenCpus {
    /// `node_cpus` counts those of the layout.
    GivenCpus(const LaunchedRank& process, const Environment& environment, const ProcessCpus& seen,
              int node_cpus);

    /// No rank may go outside these.
    std::vector<int> allowed;
    /// Those that this rank was bound to.
    std::vector<int> own;
    /// The same for every local rank, where Slurm tells and no two overlap.
    std::vector<std::vector<int>> of_ranks;
    /// The rank must not leave `own` unless an option says so: the user listed them, or nothing tells whether
    /// they are its binding or the job's limit.
    bool is_fixed = false;
};
} // namespace topomgr
