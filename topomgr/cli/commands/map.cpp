#include "topomgr/cli/command.hpp"
#include "topomgr/cli/destination.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/cli/progress.hpp"
#include "topomgr/cli/score.hpp"
#include "topomgr/io/placements/placement_formats.hpp"
#include "topomgr/job/placement_files.hpp"

namespace topomgr::cli {
namespace {
void print_summary(const Allocation& allocation, const Score& before, const Score& after,
                   std::int64_t bound) {
    print_note("{} on {}", counted(after.tasks, "task"), counted(allocation.node_count(), "node"));
    Table rows = score_rows(before);
    const Table after_rows = score_rows(after);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        rows[row].push_back(after_rows[row].back());
    }
    if (before.hops.hop_bytes > 0) {
        const double ratio =
            static_cast<double>(after.hops.hop_bytes) / static_cast<double>(before.hops.hop_bytes);
        rows[0].push_back(fmt::format("{:+.1f}%", 100 * (ratio - 1)));
    }
    if (bound > 0) {
        rows[0].push_back(bound == after.hops.hop_bytes
                              ? "(optimal)"
                              : fmt::format("(lower bound {})", with_thousands(bound)));
    }
    rows.insert(rows.begin(), {"", "before", "after"});
    print_table(rows, stderr);
}

struct Map final : Command {
    void declare(Arguments& arguments) override {
        arguments.choice("--format", placement_formats(),
                         "The kind of file (default: slots, which with -o also records the job)", format);
        output.declare(arguments);
        arguments.flag("--json", "With -o, print the scores before and after as JSON", json);
        arguments.group(OptionGroup::traffic);
        arguments.group(OptionGroup::search);
    }

    /// Enough to show the objective.
    [[nodiscard]] Detail detail(Objective objective) const {
        if (json || objective >= Objective::time) {
            return Detail::time;
        }
        return objective == Objective::congestion ? Detail::links : Detail::hops;
    }

    /// What is allowed, but is more often a forgotten option.
    void point_out_slips(const Job& job, const Mapping& mapping) const {
        if (job.sources().is_this_machine) {
            print_note("topomgr: no job was described or found, so this is for this machine alone; see "
                       "--machine and --hosts");
        } else if (!job.settings().has("ppn") && mapping.task_count() > mapping.slot_count()) {
            print_note("topomgr: {} share {}; if each is a rank, give --ppn",
                       counted(mapping.task_count(), "task"), counted(mapping.slot_count(), "slot"));
        }
        for (const std::string& other : placement_formats()) {
            if (format == "slots" && other != format && output.path().ends_with(other)) {
                print_note("topomgr: {} is in the slots format; did you mean --format {}?", output.path(),
                           other);
            }
        }
    }

    int run(const Settings& settings) override {
        if (json && !output.is_file()) {
            throw UsageError("--json prints the scores on standard output, so the placement needs -o FILE");
        }
        const bool has_format = !format.empty();
        format = has_format ? format : "slots";
        MapOptions search = search_with_progress(settings);
        keep_to_format(format, search);
        const Detail shown = detail(search.objective);
        const Pattern traffic = load_traffic(settings);
        const Job job(settings);
        const Allocation& allocation = job.allocation();
        const Mapping current = job.placement_of(traffic);
        require_format_fits(format, allocation, current.task_count());
        PlacementFiles::require_nothing_lost(job, format, output.is_regular_file());
        const Job mapped = job.map(traffic, std::move(search));
        const Mapping mapping = mapped.placement();
        const auto [before, after, bounds, verdict] = job.compare(traffic, mapped, shown);
        PlacementFiles files(mapped, format, !has_format && output.is_regular_file());
        if (!files.companion.empty() && output.is_regular_file()) {
            Destination beside;
            beside.choose(PlacementFiles::companion_path(output.path()));
            beside.write(std::move(files.companion));
            print_note("topomgr: {}", PlacementFiles::advice(job, output.path()));
        }
        output.write(std::move(files.text));
        if (json) {
            print_json({{"before", describe_score(before, job, bounds)},
                        {"after", describe_score(after, job, bounds)},
                        {"verdict", describe_verdict(*verdict)}});
        } else {
            print_summary(allocation, before, after, job.knows_network() ? bounds.hop_bytes : 0);
            if (verdict) {
                print_verdict(*verdict);
            }
        }
        print_doubts(job);
        point_out_slips(job, mapping);
        if (only_renumbers_ranks(format) && job.is_placed() &&
            std::ranges::max(current.slots()) >= mapping.task_count()) {
            print_note("topomgr: the {} format has only the launcher's first {}, and --mapping uses others, "
                       "so it may have been better",
                       format, counted(mapping.task_count(), "slot"));
        }
        return 0;
    }

    std::string format;
    Destination output;
    bool json = false;
};

const bool has_map = register_command<Map>({
    .order = 60,
    .name = "map",
    .summary = "Find a better placement and write it for a launcher",
    .details = "The result is never worse than --mapping or the launcher's order, unless --mapper names an "
               "algorithm. The scores before and after go to standard error.",
    .example = "topomgr map --machine torus:4x4x4 --ppn 4 --stencil 16x4x4 --format rankfile -o rankfile",
});
} // namespace
} // namespace topomgr::cli
