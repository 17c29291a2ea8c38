#pragma once
#include "topomgr/support/environment.hpp"

namespace topomgr {
/// What the scheduler's and the user's variables say that each rank has; 0 where they are silent.
struct TaskGrant {
    TaskGrant() = default;
    /// A value that makes no sense counts as unset, as it is another program's to refuse.
    explicit TaskGrant(const Environment& environment);

    /// Slurm's --cpus-per-task.
    int cpus = 0;
    /// OMP_NUM_THREADS, with all of its nested levels.
    int threads = 0;
    /// Slurm's --threads-per-core, or 1 for --hint=nomultithread.
    int threads_per_core = 0;
    /// Slurm's --gpus-per-task, or 1 for --ntasks-per-gpu.
    int gpus = 0;
};
} // namespace topomgr
