#include "topomgr/io/report.hpp"

#include "topomgr/cli/map_arguments.hpp"
#include "topomgr/cli/score.hpp"
#include "topomgr/cli/traffic_arguments.hpp"
#include "topomgr/io/output_file.hpp"

#include <fmt/core.h>

namespace topomgr::cli {
namespace {
struct Report final : Command {
    void declare(Arguments& arguments) override {
        arguments.text("-o,--output", "FILE", "Where to write the page (default: standard output)", output);
        traffic.declare(arguments);
        arguments.flag("--no-map", "Show the present placement only", no_map);
        search.declare(arguments);
    }

    [[nodiscard]] std::string page(const JobOptions& options) const {
        if (!traffic.given()) {
            const TopoManager job = make_topo_manager(options);
            return format_report(TaskGraph::from_edges(job.rank_count(), {}), job.allocation(), job.mapping(),
                                 {}, make_time_model(options, job.allocation().network()));
        }
        const Pattern pattern = traffic.load_pattern();
        const Allocation allocation = make_allocation(options);
        const TimeModel model = make_time_model(options, allocation.network());
        const Mapping before = current_mapping(options, allocation, pattern.total());
        if (no_map) {
            return format_report(pattern, allocation, before, {}, model);
        }
        MapOptions map_options = search.options();
        map_options.time_model = model;
        map_options.current = options.mapping.empty() ? std::nullopt : std::optional(before);
        return format_report(pattern, allocation, before, map_tasks(pattern.total(), allocation, map_options),
                             model);
    }

    int run(const Context& context) override {
        const std::string text = page(context.job);
        output.empty() ? fmt::print("{}", text) : write_file_atomically(output, text);
        return 0;
    }

    TrafficArguments traffic;
    MapArguments search;
    bool no_map = false;
    std::string output;
};

const bool registered =
    register_command<Report>(74, "report", "Draw the job, before and after mapping, on one HTML page");
} // namespace
} // namespace topomgr::cli
