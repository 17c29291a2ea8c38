#pragma once
#include "platforms/node/binding/task_grant.hpp"
#include "topomgr/support/settings.hpp"

#include <optional>
#include <vector>

namespace topomgr {
/// The node options that say what each rank gets, parsed and checked against one another.
struct TOPOMGR_API BindingPolicy {
    enum class Shape {
        /// Next to the rank's GPUs, or else spread.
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
    /// Ascending; empty for all of the layout's.
    std::vector<int> allowed_cpus;
    /// Whether an option says which cores or how many. Otherwise the launcher's choice stands.
    bool chooses_cpus = false;
    /// Those options only rule CPUs out, and leave open how many of the others a rank gets.
    bool only_restricts_cpus = false;
    bool chooses_nics = false;
    /// Each is what the launcher gave the rank, so its variables are left alone.
    bool keeps_cpus = false;
    bool keeps_gpus = false;
    /// It decides where the options do not, as far as the node has room.
    TaskGrant grant;

    /// Empty to take the grant's.
    std::optional<int> gpus_per_rank;
    /// 0 for no limit.
    int most_ranks_per_gpu = 0;
    /// Whether loading all NICs alike comes before nearness. By default it does with GPUs.
    std::optional<bool> even_nics;
};
} // namespace topomgr
