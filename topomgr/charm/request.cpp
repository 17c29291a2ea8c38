#include "topomgr/charm/request.hpp"

#include "topomgr/error.hpp"
#include "topomgr/job.hpp"
#include "topomgr/launched_rank.hpp"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

namespace topomgr::charm {
namespace {
template <class NodeOf>
TopoManager job_of_pes(const std::shared_ptr<const Network>& network, std::int64_t pes,
                       const NodeOf& node_of) {
    if (pes > limits::ranks) {
        throw InputError(std::to_string(pes) + " PEs are more than the limit of " +
                         std::to_string(limits::ranks));
    }
    std::vector<NodeId> nodes(pes);
    for (int pe = 0; pe < pes; ++pe) {
        nodes[pe] = node_of(pe);
    }
    return TopoManager(Allocation(network, nodes));
}

NodeId node_id(const TopoManager& job, int rank) {
    return job.allocation().nodes()[job.node_of(rank)];
}

/// The runtime's hosts, with no network between them.
TopoManager without_topology(const TopoManager_Runtime& runtime, int processes, int threads) {
    std::unordered_map<int, int> index_of_host;
    std::vector<int> hosts(processes);
    for (int process = 0; process < processes; ++process) {
        const int host = runtime.host_of != nullptr ? runtime.host_of(process) : process;
        hosts[process] = index_of_host.try_emplace(host, index_of_host.size()).first->second;
    }
    JobOptions options;
    options.machine = "switch:";
    options.hosts = "host[1-" + std::to_string(index_of_host.size()) + "]";
    const Allocation all = make_allocation(options);
    return job_of_pes(all.shared_network(), std::int64_t{processes} * threads,
                      [&](int pe) { return all.nodes()[hosts[pe / threads]]; });
}

/// Only a list of hosts says where a runtime has put its processes. A machine or a batch job does not.
std::optional<TopoManager> listed_job() {
    const JobOptions options = JobOptions::from_environment();
    const bool is_listed = !options.hosts.empty() || !options.allocation.empty();
    return is_listed ? std::optional(make_topo_manager(options)) : std::nullopt;
}

Pes pes_of_runtime(const TopoManager_Runtime& runtime, const std::optional<TopoManager>& installed) {
    const int processes = runtime.process_count();
    const int threads = runtime.threads != nullptr ? runtime.threads() : 1;
    if (processes < 1 || threads < 1) {
        throw InputError("the runtime has no PEs yet");
    }
    std::vector<int> global(processes);
    for (int process = 0; process < processes; ++process) {
        global[process] = runtime.global_process != nullptr ? runtime.global_process(process) : process;
    }
    const std::optional<TopoManager> whole = installed ? installed : listed_job();
    if (!whole) {
        return {without_topology(runtime, processes, threads), threads, global};
    }
    const int all = runtime.global_process_count != nullptr ? runtime.global_process_count() : processes;
    const bool ranks_are_pes = !installed && whole->rank_count() == std::int64_t{all} * threads;
    if (whole->rank_count() != all && !ranks_are_pes) {
        throw InputError("the runtime has " + std::to_string(all) + " processes, but the job " +
                         (installed ? "that was started up" : "in TOPOMGR_HOSTS and TOPOMGR_PPN") + " has " +
                         std::to_string(whole->rank_count()) + " ranks");
    }
    const auto node_of = [&](int pe) {
        return node_id(*whole, global[pe / threads] * (ranks_are_pes ? threads : 1));
    };
    return {job_of_pes(whole->allocation().shared_network(), std::int64_t{processes} * threads, node_of),
            threads, global};
}
} // namespace

Pes Request::pes() const {
    if (runtime) {
        return pes_of_runtime(*runtime, installed);
    }
    const TopoManager job = installed ? *installed : make_topo_manager(JobOptions::from_environment());
    const int ranks = job.rank_count();
    const std::int64_t count = pe_limit > 0 ? pe_limit : std::int64_t{ranks} * (installed ? threads : 1);
    // The job's ranks stand for processes if there are too few of them for the PEs.
    const int pes_per_rank = installed || count > ranks ? threads : 1;
    if (count > std::int64_t{ranks} * pes_per_rank) {
        throw InputError(std::to_string(count) + " PEs do not fit a job of " + std::to_string(ranks) +
                         " ranks; describe it with TOPOMGR_MACHINE, TOPOMGR_HOSTS and TOPOMGR_PPN");
    }
    if (count == ranks && pes_per_rank == 1 && job.mapping().is_identity()) {
        return {job, threads};
    }
    const auto node_of = [&](int pe) { return node_id(job, pe / pes_per_rank); };
    return {job_of_pes(job.allocation().shared_network(), count, node_of), threads};
}

int Request::own_process(int process_count) const {
    if (runtime || installed) {
        return runtime ? runtime->own_process() : installed_process;
    }
    if (const std::optional<int> rank = LaunchedRank::from_environment().rank) {
        return *rank;
    }
    // These also come without a local rank.
    for (const char* name : {"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
        if (const char* value = std::getenv(name)) {
            return std::atoi(value);
        }
    }
    if (process_count > 1) {
        throw InputError(
            "no launcher says which process this is; call TopoManager_startUp or TopoManager_setRuntime");
    }
    return 0;
}

std::vector<int> Request::partition_sizes(int parts) const {
    std::vector<int> sizes;
    for (int part = 0; runtime && runtime->partition_size != nullptr && part < parts; ++part) {
        if (sizes.emplace_back(runtime->partition_size(part)) == 0) {
            return {};
        }
    }
    return sizes;
}
} // namespace topomgr::charm
