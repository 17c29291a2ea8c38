#include "platforms/discovery/job_hosts.hpp"
#include "platforms/node/binding/option_values.hpp"
#include "platforms/node/layout/layout_source.hpp"
#include "topomgr/rank_setup.hpp"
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
constexpr std::array<Launcher, 8> launchers{{
    {"RANK", "LOCAL_RANK", "LOCAL_WORLD_SIZE"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PALS_RANKID", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE"},
    {"FLUX_TASK_RANK", "FLUX_TASK_LOCAL_ID", nullptr},
    {"SLURM_PROCID", "SLURM_LOCALID", nullptr},
}};

std::optional<int> number_in(const char* variable) {
    const std::optional<std::string> text = variable != nullptr ? process_variable(variable) : std::nullopt;
    if (!text) {
        return std::nullopt;
    }
    const std::int64_t number = to_integer(trim(*text)).value_or(-1);
    if (number < 0 || number > limits::ranks) {
        fail("{}: expected a whole number from 0 to {}, found {}", variable, limits::ranks, quoted(*text));
    }
    return static_cast<int>(number);
}

/// This node's entry in a list such as "2(x3),1"; empty if it has no sound one.
std::optional<int> slurm_local_size() {
    const std::string list = process_variable("SLURM_STEP_TASKS_PER_NODE").value_or("");
    std::int64_t nodes_before = number_in("SLURM_NODEID").value_or(0);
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

/// A job described by other names than its hosts' own cannot be checked.
void require_on_its_node(const TopoManager& job, int rank) {
    const Allocation& allocation = job.allocation();
    const auto is_here = [here = short_host_name(this_host_name()), &allocation](int node) {
        return short_host_name(allocation.host(node)) == here;
    };
    const int planned = job.locate(rank).node;
    for (int node = 0; node < allocation.node_count() && !is_here(planned); ++node) {
        if (is_here(node)) {
            fail(
                "the placement puts rank {} on {}, but it was started on {}; launch with the hostfile of the "
                "same placement",
                rank, quoted(allocation.host(planned)), quoted(allocation.host(node)));
        }
    }
}
} // namespace

LaunchedRank LaunchedRank::from_environment() {
    for (const Launcher& launcher : launchers) {
        if (const std::optional<int> local_rank = number_in(launcher.local_rank)) {
            return {number_in(launcher.rank), local_rank,
                    &launcher == &launchers.back() ? slurm_local_size() : number_in(launcher.local_size)};
        }
    }
    return {number_in("ALPS_APP_PE"), std::nullopt, std::nullopt};
}

RankSetup setup_of_process(JobOptions options, const LaunchedRank& process) {
    options.node_layout = options.node_layout.empty() ? "local" : options.node_layout;
    if (!options.mapping.empty()) {
        if (!process.rank) {
            fail("no launcher says which rank this is; give --rank");
        }
        const TopoManager job = make_topo_manager(options);
        require_on_its_node(job, *process.rank);
        const Location location = job.locate(*process.rank);
        return setup_of_slot(*job.allocation().inside(location.node), location.place);
    }
    const bool is_alone = !process.rank && !process.local_rank;
    const int slots = parse_count("ppn", options.ppn, 1, process.local_size.value_or(is_alone ? 1 : 0));
    if (slots == 0) {
        fail("the launcher does not say how many ranks this node has; give --ppn");
    }
    // A launcher that gives no local rank fills one node after the other.
    const int place = process.local_rank.value_or(process.rank.value_or(0) % slots);
    if (place < 0 || place >= slots) {
        fail("this is local rank {}, but the node has {} slots; raise --ppn", place, slots);
    }
    return setup_of_slot(bind_slots(LayoutSource(options).layout_of(""), slots, options), place);
}
} // namespace topomgr
