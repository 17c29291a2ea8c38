#include "mappers/map_tasks.hpp"
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/destination.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/cli/score.hpp"
#include "topomgr/cli/search_arguments.hpp"
#include "topomgr/cli/traffic_arguments.hpp"
#include "topomgr/io/placement_file.hpp"
#include "topomgr/io/placements/placement_formats.hpp"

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
        arguments.choice("--format", placement_formats(), "The kind of file", format);
        output.declare(arguments);
        arguments.flag("--json", "With -o, print the scores before and after as JSON", json);
        traffic.declare(arguments);
        search.declare(arguments);
    }

    /// Enough to show the objective.
    [[nodiscard]] Detail detail() const {
        const Objective objective = search.options.objective;
        if (json || objective == Objective::time) {
            return Detail::time;
        }
        return objective == Objective::congestion ? Detail::links : Detail::hops;
    }

    /// What is allowed, but is more often a forgotten option.
    void point_out_slips(const JobOptions& job, const MachineSources& sources, const Mapping& mapping) const {
        if (sources.is_this_machine) {
            print_note("topomgr: no job was described or found, so this is for this machine alone; see "
                       "--machine and --hosts");
        } else if (job.ppn.empty() && mapping.task_count() > mapping.slot_count()) {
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

    int run(const JobOptions& job) override {
        if (json && !output.is_file()) {
            throw UsageError("--json prints the scores on standard output, so the placement needs -o FILE");
        }
        Pattern pattern = traffic.load();
        MachineSources sources;
        const Workload workload = make_workload(job, std::move(pattern), make_allocation(job, sources));
        const Allocation& allocation = workload.allocation;
        require_format_fits(format, allocation, workload.current.task_count());
        search.options.launcher_slots_only = only_renumbers_ranks(format);

        const Score before(workload, workload.current, detail());
        const Mapping mapping = search.find_mapping(workload);
        const bool is_unchanged = std::ranges::equal(mapping.slots(), workload.current.slots());
        const Score after = is_unchanged ? before : Score(workload, mapping, detail());
        const std::int64_t bound = hop_bytes_lower_bound(workload.traffic.total(), allocation);

        output.write(format_placement(format, allocation, mapping));
        if (json) {
            print_json({{"before", describe_score(before, allocation.network(), bound)},
                        {"after", describe_score(after, allocation.network(), bound)}});
        } else {
            print_summary(allocation, before, after, bound);
        }
        point_out_slips(job, sources, mapping);
        if (search.options.launcher_slots_only && workload.is_placed &&
            std::ranges::max(workload.current.slots()) >= mapping.task_count()) {
            print_note("topomgr: the {} format has only the launcher's first {}, and --mapping uses others, "
                       "so it may have been better",
                       format, counted(mapping.task_count(), "slot"));
        }
        return 0;
    }

    TrafficArguments traffic;
    SearchArguments search;
    std::string format = "slots";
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
