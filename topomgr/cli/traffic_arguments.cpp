#include "topomgr/cli/traffic_arguments.hpp"

#include "topomgr/io/graph_file.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/stencil.hpp"

namespace topomgr::cli {
void TrafficArguments::declare(Arguments& arguments) {
    arguments.begin_group("Traffic options");
    arguments.text("--graph", "PATH", "The traffic: a graph, a matrix, an edge list or Open MPI profiles",
                   graph_);
    arguments.choice("--graph-format", graph_formats(), "Its format, where the content cannot tell",
                     graph_format_);
    arguments.text("--stencil", "AxBxC",
                   "In its place, a periodic halo exchange; add ,wrap=1x1x0 or ,weights=1x1x4", stencil_);
    arguments.text(
        "--pattern", "NAME:SHAPE",
        "In its place, halo, shift, transpose, pencils, alltoall, ring, tree, broadcast or doubling, as in "
        "ring:64,bytes=4096",
        pattern_);
    arguments.integer("--tasks", "The number of tasks, if the last ones are silent", tasks_, 1);
    arguments.text("--task-loads", "FILE", "A load per task, for more tasks than slots", loads_);
    arguments.text("--task-coordinates", "FILE", "A position per task, to guide the mapper", coordinates_);
}

bool TrafficArguments::given() const {
    return tasks_ > 0 || !(graph_ + graph_format_ + stencil_ + pattern_ + loads_ + coordinates_).empty();
}

Pattern TrafficArguments::load() const {
    if (int{!graph_.empty()} + int{!stencil_.empty()} + int{!pattern_.empty()} != 1) {
        throw UsageError(
            "give the traffic with one of --graph PATH, --stencil AxBxC and --pattern NAME:SHAPE");
    }
    if (graph_.empty() && !graph_format_.empty()) {
        throw UsageError("--graph-format is for the file of --graph");
    }
    const Pattern pattern =
        !pattern_.empty() ? parse_pattern(pattern_)
                          : (stencil_.empty() ? read_graph(graph_, graph_format_) : parse_stencil(stencil_));
    return pattern.with_tasks([&](TaskGraph graph) {
        if (tasks_ > 0) {
            graph = graph.with_task_count(tasks_);
        }
        if (!loads_.empty()) {
            graph = read_task_loads(loads_, graph);
        }
        return coordinates_.empty() ? graph : read_task_coordinates(coordinates_, graph);
    });
}
} // namespace topomgr::cli
