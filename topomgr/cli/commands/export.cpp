#include "topomgr/cli/command.hpp"
#include "topomgr/cli/destination.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/io/exports/export_file.hpp"

namespace topomgr::cli {
namespace {
struct Export final : Command {
    void declare(Arguments& arguments) override {
        arguments.choice("--format", export_formats(), "The kind of file", format);
        output.declare(arguments);
        arguments.group(OptionGroup::traffic);
    }

    int run(const Settings& settings) override {
        const auto traffic =
            settings.has_any(OptionGroup::traffic) ? std::optional(load_traffic(settings)) : std::nullopt;
        const Job job(settings);
        output.write(job.export_as(format, traffic));
        for (const std::string& gap : job.export_gaps(format)) {
            print_note("topomgr: in this export {}", gap);
        }
        return 0;
    }

    std::string format = "simgrid";
    Destination output;
};

const bool has_export = register_command<Export>({
    .order = 150,
    .name = "export",
    .summary = "Write the machine and placement for SimGrid, or as GraphML or DOT",
    .details = "Traffic is optional, and gives the links their loads.",
    .example = "topomgr export --machine fattree:4x4 --format graphml -o machine.graphml",
});
} // namespace
} // namespace topomgr::cli
