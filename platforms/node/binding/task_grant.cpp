#include "platforms/node/binding/task_grant.hpp"

#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>

namespace topomgr {
namespace {
int small_count(std::string_view text) {
    return static_cast<int>(
        std::clamp<std::int64_t>(to_integer(trim(text)).value_or(0), 0, cpu_number_limit - 1));
}

/// The sum over the items that start with `kind`, in a list such as "cpu=4,gres/gpu:a100=2" or
/// "a100:2,v100:1".
int sum_of_counts(std::string_view list, std::string_view kind = "") {
    int sum = 0;
    for (std::string_view item : split(list, ',')) {
        item.remove_prefix(item.starts_with("gres") ? std::min<std::size_t>(item.size(), 5) : 0);
        if (kind.empty() || item.substr(0, item.find_first_of(":=")) == kind) {
            sum = std::min(sum + small_count(item.substr(item.find_last_of(":=") + 1)), cpu_number_limit);
        }
    }
    return sum;
}

int first_stated(std::initializer_list<int> counts) {
    const auto* const found = std::ranges::find_if(counts, [](int count) { return count > 0; });
    return found != counts.end() ? *found : 0;
}
} // namespace

TaskGrant::TaskGrant(const Environment& environment) {
    const std::string per_task = environment["SLURM_TRES_PER_TASK"];
    cpus = first_stated({small_count(environment["SLURM_CPUS_PER_TASK"]), sum_of_counts(per_task, "cpu"),
                         small_count(environment["SRUN_CPUS_PER_TASK"])});
    gpus = first_stated({sum_of_counts(environment["SLURM_GPUS_PER_TASK"]), sum_of_counts(per_task, "gpu"),
                         std::min(small_count(environment["SLURM_NTASKS_PER_GPU"]), 1)});
    cpus = first_stated({cpus, small_count(environment["SLURM_CPUS_PER_GPU"]) * std::min(gpus, 1024)});
    threads_per_core = first_stated({small_count(environment["SLURM_THREADS_PER_CORE"]),
                                     int{environment["SLURM_HINT"] == "nomultithread"}});
    threads = 1;
    const std::string levels = environment["OMP_NUM_THREADS"];
    for (const std::string_view level : split(levels, ',')) {
        threads = static_cast<int>(
            std::min<std::int64_t>(std::int64_t{threads} * small_count(level), cpu_number_limit));
    }
}
} // namespace topomgr
