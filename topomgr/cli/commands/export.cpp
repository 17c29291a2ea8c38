#include "topomgr/cli/score.hpp"
#include "topomgr/cli/traffic_arguments.hpp"
#include "topomgr/io/export_file.hpp"
#include "topomgr/io/output_file.hpp"

#include <fmt/core.h>

namespace topomgr::cli {
namespace {
struct Export final : Command {
    void declare(Arguments& arguments) override {
        arguments.choice("--format", export_formats(), "The file to write", format);
        arguments.text("-o,--output", "FILE", "Where to write it (default: standard output)", output);
        traffic.declare(arguments);
    }

    [[nodiscard]] static TopoManager place(const JobOptions& options, const std::optional<TaskGraph>& graph) {
        if (!graph) {
            return make_topo_manager(options);
        }
        const Allocation allocation = make_allocation(options);
        return {allocation, current_mapping(options, allocation, *graph)};
    }

    int run(const Context& context) override {
        const auto graph = traffic.given() ? std::optional(traffic.load()) : std::nullopt;
        const TopoManager job = place(context.job, graph);
        const std::string text =
            format_export(format, job, make_time_model(context.job, job.allocation().network()), graph);
        output.empty() ? fmt::print("{}", text) : write_file_atomically(output, text);
        if (format == "simgrid" && job.allocation().node_count() > most_nodes_with_simgrid_routes) {
            fmt::print(stderr, "topomgr: above {} nodes SimGrid finds its own shortest routes\n",
                       most_nodes_with_simgrid_routes);
        }
        return 0;
    }

    TrafficArguments traffic;
    std::string format = "simgrid";
    std::string output;
};

const bool registered = register_command<Export>(
    76, "export", "Write the machine and placement for SimGrid, or as GraphML or DOT");
} // namespace
} // namespace topomgr::cli
