#include "topomgr/report/report.hpp"
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/destination.hpp"
#include "topomgr/cli/progress.hpp"
#include "topomgr/cli/score.hpp"

namespace topomgr::cli {
namespace {
struct Report final : Command {
    void declare(Arguments& arguments) override {
        output.declare(arguments);
        arguments.flag("--no-map", "Show the present placement only", no_map);
        arguments.group(OptionGroup::traffic);
        arguments.group(OptionGroup::search);
    }

    int run(const Settings& settings) override {
        const bool has_traffic = settings.has_any(OptionGroup::traffic);
        const auto traffic = has_traffic ? std::optional(load_traffic(settings)) : std::nullopt;
        const Job job(settings);
        const auto after = has_traffic && !no_map
                               ? std::optional(job.map(*traffic, search_with_progress(settings)))
                               : std::nullopt;
        output.write(format_report(job, traffic, after));
        print_doubts(job);
        return 0;
    }

    bool no_map = false;
    Destination output;
};

const bool has_report = register_command<Report>({
    .order = 70,
    .name = "report",
    .summary = "Show where the time goes, and on whom, on one HTML page",
    .details = "The page loads nothing from elsewhere. Without traffic it shows where the ranks are.",
    .example = "topomgr report --machine torus:4x4x4 --ppn 4 --stencil 16x4x4 -o job.html",
});
} // namespace
} // namespace topomgr::cli
