#pragma once
#include "topomgr/export.hpp"

#include <optional>

namespace topomgr {
/// A process's numbers, as far as they are known.
struct TOPOMGR_API LaunchedRank {
    std::optional<int> rank;
    std::optional<int> local_rank;
    /// The ranks on its node.
    std::optional<int> local_size;

    /// From the variables of torchrun, Open MPI, Hydra, MVAPICH, PALS, jsrun, Flux, Slurm or ALPS.
    static LaunchedRank from_environment();
};
} // namespace topomgr
