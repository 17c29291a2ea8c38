#include "topomgr/c/detail/answers.hpp"

using namespace topomgr;
using namespace topomgr::c;

static_assert(TOPOMGR_EFFORT_DEFAULT == int(Effort::normal) && TOPOMGR_EFFORT_STRONG == int(Effort::strong));

topomgr_status topomgr_job_describe(const topomgr_options* options, topomgr_job** job) {
    return create_job(job, [&] { return make_topo_manager(options_or_environment(options)); });
}

topomgr_status topomgr_map_tasks(const topomgr_job* handle, int tasks, int sends, const int* from,
                                 const int* to, const int64_t* bytes, int effort, int* slot_of_task) {
    return ask(handle, [&](const TopoManager& job) {
        std::vector<Edge> edges(array(from, sends).size());
        for (int send = 0; send < sends; ++send) {
            edges[send] = {from[send], array(to, sends)[send], array(bytes, sends)[send]};
        }
        const Mapping mapping =
            map_tasks(TaskGraph::from_sends(tasks, edges), job.allocation(), with_effort(effort));
        copy_out(mapping.slots(), slot_of_task);
    });
}
