#include "topomgr/cli/workload.hpp"

#include "topomgr/cli/output.hpp"
#include "topomgr/error.hpp"
#include "topomgr/io/placement_file.hpp"

namespace topomgr::cli {
Workload make_workload(const JobOptions& job, Pattern traffic, const Allocation& allocation) {
    const int tasks = traffic.total().task_count();
    const bool is_placed = !job.mapping.empty();
    Mapping current = is_placed ? read_placement(job.mapping, allocation)
                                : Mapping::launcher_order(tasks, allocation.slot_count());
    if (current.task_count() != tasks) {
        throw InputError(fmt::format("{}: it places {}, but the traffic has {}", job.mapping,
                                     counted(current.task_count(), "task"), tasks));
    }
    return {std::move(traffic), allocation, make_time_model(job, allocation.network()), std::move(current),
            is_placed};
}

Workload make_workload(const JobOptions& job, Pattern traffic) {
    return make_workload(job, std::move(traffic), make_allocation(job));
}

Workload make_silent_workload(const JobOptions& job) {
    const TopoManager ranks = make_topo_manager(job);
    return {TaskGraph::from_edges(ranks.rank_count(), {}), ranks.allocation(),
            make_time_model(job, ranks.allocation().network()), ranks.mapping(), !job.mapping.empty()};
}
} // namespace topomgr::cli
