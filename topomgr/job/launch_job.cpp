#include "topomgr/job/launch_job.hpp"

#include "platforms/discovery/registry.hpp"
#include "platforms/node/binding/policy.hpp"
#include "topomgr/support/plural.hpp"

namespace topomgr {
namespace {
bool names_slots(const Settings& settings) {
    return settings.has("hosts") || settings.has("allocation") || settings.has("ppn");
}

/// srun spreads fewer tasks than slots over all of the job's nodes, where the mapper would crowd them onto
/// the nearest few and leave the others' memory and cores idle.
Allocation slots_of_spread_tasks(const Allocation& allocation, int tasks) {
    std::vector<int> kept(allocation.node_count(), 0);
    for (int round = 0; tasks > 0; ++round) {
        for (int node = 0; node < allocation.node_count() && tasks > 0; ++node) {
            const int gets = int{round < allocation.slots_on(node)};
            kept[node] += gets;
            tasks -= gets;
        }
    }
    std::vector<NodeId> nodes;
    std::vector<std::string> hosts;
    for (int slot = 0; slot < allocation.slot_count(); ++slot) {
        if (const int node = allocation.node_of(slot); allocation.place_of(slot) < kept[node]) {
            nodes.push_back(allocation.nodes()[node]);
            if (allocation.place_of(slot) == 0) {
                hosts.push_back(allocation.host(node));
            }
        }
    }
    return Allocation(allocation.shared_network(), nodes).with_host_names(hosts);
}
} // namespace

PlacedRanks placed_ranks(const Job& job) {
    const Allocation& allocation = job.allocation();
    const std::vector<std::shared_ptr<const BoundNode>> unknown(allocation.node_count());
    return {job.has_sketched_nodes() ? allocation.with_insides(unknown) : allocation, job.placement(),
            job.has_cores_of_its_own(), job.sources().is_batch_job};
}

int batch_components(const Settings& settings) {
    const auto job = names_slots(settings) ? std::nullopt : discover_job_hosts(settings.environment());
    return job ? job->components : 1;
}

std::optional<Job> job_to_launch(const Settings& given, LauncherKind launcher, std::optional<int> tasks) {
    const bool has_placement = tasks || given.has("mapping");
    if (!has_placement && !names_slots(given) && !given.has("machine")) {
        return std::nullopt;
    }
    Settings settings = given;
    const BindingPolicy policy(settings);
    const bool in_slurm = settings.environment().find("SLURM_JOB_ID").has_value();
    // A rankfile is to give what bind would: an even share. Under Slurm only a rank can tell of what.
    if (launcher == LauncherKind::open_mpi_4 && fits_rankfile(settings) && settings.has("node-layout") &&
        !policy.chooses_cpus && !in_slurm && !settings.has("mapping")) {
        settings.set("cores-per-rank", "all");
        settings.set("share-cores", "1");
    }
    const auto has_launchers_slots = [&](const MachineSources& sources) {
        return sources.is_batch_job && !names_slots(settings) && !settings.has("mapping") &&
               !settings.has("pin");
    };
    const auto choose = [&](const Allocation& all, const MachineSources& sources) {
        if (tasks && *tasks < all.slot_count() && settings.on_inference) {
            settings.on_inference(
                fmt::format("the traffic has {}, so only so many start, though the job has {} slots; "
                            "to use them all, record or describe it at that size",
                            counted(*tasks, "rank"), all.slot_count()));
        }
        const bool spreads = has_launchers_slots(sources) && launcher == LauncherKind::srun && tasks &&
                             *tasks < all.slot_count();
        return spreads ? slots_of_spread_tasks(all, *tasks) : all;
    };
    Job job(settings, leaves_policy_to_ranks(settings) ? Job::Depth::nodes_or_sketch : Job::Depth::insides,
            choose);
    return !tasks && has_launchers_slots(job.sources()) ? std::nullopt : std::optional(std::move(job));
}
} // namespace topomgr
