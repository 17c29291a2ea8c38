// Every C++ call that the manual has shown, as a user writes it. It is compiled and never run.
#include <topomgr/cost.hpp>
#include <topomgr/device_distances.hpp>
#include <topomgr/device_inventory.hpp>
#include <topomgr/error.hpp>
#include <topomgr/groups.hpp>
#include <topomgr/io/graph_file.hpp>
#include <topomgr/io/placement_file.hpp>
#include <topomgr/job.hpp>
#include <topomgr/mapper.hpp>
#include <topomgr/node_layout.hpp>
#include <topomgr/node_options.hpp>
#include <topomgr/pattern.hpp>
#include <topomgr/polling.hpp>
#include <topomgr/rank_setup.hpp>
#include <topomgr/start_up.hpp>
#include <topomgr/stencil.hpp>
#include <topomgr/timing.hpp>
#include <topomgr/topo_manager.hpp>
#include <topomgr/version.h>

using namespace topomgr;

static_assert(TOPOMGR_VERSION_MAJOR >= 1 && std::is_base_of_v<std::exception, Error>);

double map_and_score() {
    JobOptions options = JobOptions::from_environment();
    options.machine = "torus:4";
    options.set("node-layout", "xk7");
    const Allocation allocation = make_allocation(options);
    const TaskGraph graph = options.ppn.empty() ? read_graph("traffic") : parse_stencil("4");
    const Pattern pattern = parse_pattern("ring:4");
    MapOptions search;
    search.effort = Effort::strong;
    search.objective = Objective::time;
    search.extra_mappers = {[](const TaskGraph&, const Allocation& nodes, const MapOptions&) {
        return read_placement("placement", nodes);
    }};
    const Mapping mapping = map_tasks(graph, allocation, search);
    const std::string text = format_placement("rankfile", allocation, map_tasks(pattern, allocation));
    return double(hop_cost(graph, allocation, mapping).hop_bytes) +
           link_cost(graph, allocation, mapping).congestion +
           predict_seconds(pattern, allocation, mapping, TimeModel(allocation.network())) +
           predict_seconds(graph, allocation, mapping, make_time_model(options, allocation.network()));
}

auto ask(const AllGather& all_gather, const NodeRuntime& runtime) {
    const TopoManager job = start_up(0, all_gather);
    std::vector<int> ranks = job.ranks_within(0, 1);
    const std::vector<int> at = job.coordinates(0);
    job.hops(0, ranks, ranks);
    job.hops(ranks, ranks, ranks);
    return std::tuple(make_topo_manager({}), start_up_shared(runtime).job, caveats(job), job.locate(0).t,
                      job.rank_at(at), job.ranks_at(at), job.ranks_on(job.node_of(0)), job.hops(0, 1),
                      job.route(0, 1), job.t_size(), job.nearest(0, ranks), job.order_by_distance(0, ranks),
                      job.subset(ranks), job.rank_count(), job.allocation().network().axes(),
                      group_of(job, 0, Level::die), compact_partitions(job, ranks, 2),
                      spanning_tree(job, ranks), ring_order(job, ranks), curve_order(job, ranks));
}

auto use_a_node() {
    const auto layout = local_node_layout(true);
    NodeOptions options;
    options.gpus_per_rank = "1";
    apply_setup(setup_of_process(JobOptions::from_environment()));
    const FlagMemory flag(64, 0);
    return std::tuple(deserialize_node_layout(serialize(*layout)),
                      bind_slots(layout, 2, options).bindings[0].cpus,
                      visible_accelerators(device_inventory().layout), polling_cpu(*layout, 0), flag.size(),
                      DeviceDistances().from_cpu(0, 0));
}
