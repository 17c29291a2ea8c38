#include "platforms/launch/rank_variables.hpp"
#include "topomgr/support/environment.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/support/words.hpp"

#include <array>

namespace topomgr {
namespace {
struct Launcher {
    const char* rank;
    const char* local_rank;
    const char* local_size;
};

/// A launcher comes before those that it may run under, whose variables it passes on.
constexpr std::array<Launcher, 9> launchers{{
    {"RANK", "LOCAL_RANK", "LOCAL_WORLD_SIZE"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PALS_RANKID", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"},
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE"},
    {"FLUX_TASK_RANK", "FLUX_TASK_LOCAL_ID", nullptr},
    {"SLURM_PROCID", "SLURM_LOCALID", nullptr},
}};

std::optional<int> number_in(const Environment& environment, const char* variable) {
    const std::optional<std::string> text = variable != nullptr ? environment.find(variable) : std::nullopt;
    // Hugging Face's tools write -1 for a program that is not distributed.
    if (!text || trim(*text).empty() || trim(*text) == "-1") {
        return std::nullopt;
    }
    const std::int64_t number = to_integer(trim(*text)).value_or(-1);
    if (number < 0 || number > limits::ranks) {
        fail("{}: expected a whole number from 0 to {}, found {}", variable, limits::ranks, quoted(*text));
    }
    return static_cast<int>(number);
}

/// This node's entry in a list such as "2(x3),1"; empty if it has no sound one.
std::optional<int> slurm_local_size(const Environment& environment) {
    const std::string list = environment.find("SLURM_STEP_TASKS_PER_NODE").value_or("");
    std::int64_t nodes_before = number_in(environment, "SLURM_NODEID").value_or(0);
    for (const std::string_view entry : split(list, ',')) {
        const RepeatedCount run(entry);
        const std::int64_t tasks = to_integer(run.count).value_or(0);
        const std::int64_t nodes = to_integer(run.hosts).value_or(0);
        if (tasks < 1 || tasks > limits::ranks || nodes < 1) {
            break;
        }
        if (nodes > nodes_before) {
            return static_cast<int>(tasks);
        }
        nodes_before -= nodes;
    }
    return std::nullopt;
}

/// As torch.distributed.launch does, which then has more ranks than the step has tasks.
bool starts_ranks_inside_a_task(const Environment& environment) {
    const auto world = to_integer(environment["WORLD_SIZE"]);
    return world && to_integer(environment["SLURM_STEP_NUM_TASKS"]).value_or(*world) != world;
}
} // namespace

LaunchedRank launched_rank(const Environment& environment) {
    LaunchedRank process;
    for (const Launcher& launcher : launchers) {
        const std::optional<int> local_rank = number_in(environment, launcher.local_rank);
        if (!local_rank || process.local_size) {
            continue;
        }
        const bool is_slurm = &launcher == &launchers.back();
        const std::optional<int> rank = number_in(environment, launcher.rank);
        // A container's hook or Slurm's MPI plug-in copies some of a launcher's numbers under other names.
        const bool is_copied = process.local_rank == local_rank &&
                               (!rank || process.rank.value_or(*rank) == rank) &&
                               !(is_slurm && starts_ranks_inside_a_task(environment));
        const std::optional<int> size =
            is_slurm ? slurm_local_size(environment) : number_in(environment, launcher.local_size);
        // A number without a size is left over from elsewhere, if this launcher started the node's ranks
        // itself.
        const bool is_stale = size > 1 && !(is_slurm && starts_ranks_inside_a_task(environment));
        if (!process.local_rank || is_copied || is_stale) {
            process = {rank ? rank : process.rank, local_rank, size};
        }
    }
    return process.local_rank ? process : LaunchedRank{number_in(environment, "ALPS_APP_PE"), {}, {}};
}

bool is_slurm_task(const LaunchedRank& process, const Environment& environment) {
    return process.local_rank && number_in(environment, "SLURM_LOCALID") == process.local_rank &&
           slurm_local_size(environment) == process.local_size && !starts_ranks_inside_a_task(environment);
}

LaunchedRank LaunchedRank::from_environment() {
    return launched_rank(Environment::of_process());
}
} // namespace topomgr
