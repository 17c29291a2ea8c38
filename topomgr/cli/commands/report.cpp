#include "topomgr/report/report.hpp"
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/destination.hpp"
#include "topomgr/cli/search_arguments.hpp"
#include "topomgr/cli/traffic_arguments.hpp"

namespace topomgr::cli {
namespace {
struct Report final : Command {
    void declare(Arguments& arguments) override {
        output.declare(arguments);
        arguments.flag("--no-map", "Show the present placement only", no_map);
        traffic.declare(arguments);
        search.declare(arguments);
    }

    int run(const JobOptions& job) override {
        const Workload workload =
            traffic.given() ? make_workload(job, traffic.load()) : make_silent_workload(job);
        const auto after =
            traffic.given() && !no_map ? std::optional(search.find_mapping(workload)) : std::nullopt;
        output.write(
            format_report(workload.traffic, workload.allocation, workload.current, after, workload.model));
        return 0;
    }

    TrafficArguments traffic;
    SearchArguments search;
    bool no_map = false;
    Destination output;
};

const bool has_report = register_command<Report>({
    .order = 70,
    .name = "report",
    .summary = "Draw the job, before and after mapping, on one HTML page",
    .details = "The page loads nothing from elsewhere. Without traffic it shows where the ranks are.",
    .example = "topomgr report --machine torus:4x4x4 --ppn 4 --stencil 16x4x4 -o job.html",
});
} // namespace
} // namespace topomgr::cli
