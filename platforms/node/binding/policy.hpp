#pragma once
#include "topomgr/support/settings.hpp"

#include <vector>

namespace topomgr {
/// The node options that say what each rank gets, parsed and checked against one another.
struct BindingPolicy {
    enum class Shape {
        /// Next to the rank's GPUs, or else packed.
        automatic,
        packed,
        spread,
        whole_die,
        hardware_thread,
        ranks_per_die,
        listed
    };
    /// Values of cores_per_rank that depend on the layout.
    static constexpr int even_share = -1;
    static constexpr int enough_for_threads = 0;

    explicit BindingPolicy(const Settings& settings);

    Shape shape = Shape::automatic;
    int ranks_per_die = 0;
    /// One entry per rank.
    std::vector<std::vector<int>> listed_cpus;
    int cores_per_rank = enough_for_threads;
    /// 0 where not given.
    int threads_per_rank = 0;
    int threads_per_core = 0;
    int reserved_cores_per_die = 0;
    std::vector<int> reserved_cpus;
    bool performance_cores_only = false;
    bool share_cores = false;

    int gpus_per_rank = 0;
    /// 0 for no limit.
    int most_ranks_per_gpu = 0;
    /// Loading all NICs alike comes before nearness.
    bool even_nics = false;
};
} // namespace topomgr
