// Traffic, and placing it.
#include "topomgr/c/modelling/engine.hpp"
#include "topomgr/io/placements/placement_formats.hpp"
#include "topomgr/io/text/output_file.hpp"
#include "topomgr/job/placement_files.hpp"

using namespace topomgr;
using namespace topomgr::c;

static_assert(TOPOMGR_EFFORT_DEFAULT == int(Effort::normal) && TOPOMGR_EFFORT_STRONG == int(Effort::strong));

namespace {
TaskGraph graph_of_sends(int tasks, int sends, const int* from, const int* to, const int64_t* bytes) {
    std::vector<Edge> edges(array(from, sends).size());
    for (int send = 0; send < sends; ++send) {
        edges[send] = {from[send], array(to, sends)[send], array(bytes, sends)[send]};
    }
    return TaskGraph::from_sends(tasks, edges);
}
} // namespace

topomgr_status topomgr_traffic_describe(const topomgr_options* options, topomgr_traffic** traffic) {
    return create(traffic, [&] { return topomgr_traffic{load_traffic(all_settings(options))}; });
}

topomgr_status topomgr_traffic_from_sends(int tasks, int sends, const int* from, const int* to,
                                          const int64_t* bytes, topomgr_traffic** traffic) {
    return create(traffic, [&] { return topomgr_traffic{graph_of_sends(tasks, sends, from, to, bytes)}; });
}

void topomgr_traffic_free(topomgr_traffic* traffic) {
    delete traffic;
}

topomgr_status topomgr_map(const topomgr_job* job, const topomgr_traffic* traffic,
                           const topomgr_options* options, const char* format, topomgr_job** mapped) {
    return create(mapped, [&] {
        const Job engine = engine_of(job);
        const Pattern& pattern = required(traffic).pattern;
        MapOptions search = search_options(all_settings(options));
        if (format != nullptr) {
            require_format_fits(format, engine.allocation(), engine.placement_of(pattern).task_count());
            keep_to_format(format, search);
        }
        return handle_of(engine.map(pattern, std::move(search)), job->options);
    });
}

topomgr_status topomgr_slots(const topomgr_job* job, int* out, int capacity, int* count) {
    return ask_for_list(job, out, capacity, count,
                        [](const TopoManager& ranks) { return ranks.mapping().slots(); });
}

topomgr_status topomgr_write_placement(const topomgr_job* job, const char* format, const char* path) {
    return guarded([&] {
        const PlacementFiles files(engine_of(job), &required(format), true);
        if (!files.companion.empty()) {
            write_file_atomically(PlacementFiles::companion_path(&required(path)), files.companion);
        }
        write_file_atomically(&required(path), files.text);
    });
}

topomgr_status topomgr_map_tasks(const topomgr_job* handle, int tasks, int sends, const int* from,
                                 const int* to, const int64_t* bytes, int effort, int* slot_of_task) {
    return ask(handle, [&](const TopoManager& job) {
        MapOptions options = with_effort(effort);
        options.objective = Objective::hops;
        const Mapping mapping =
            map_tasks(graph_of_sends(tasks, sends, from, to, bytes), job.allocation(), options);
        copy_out(mapping.slots(), slot_of_task);
    });
}
