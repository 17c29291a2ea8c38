#include "topomgr/cli/map_arguments.hpp"
#include "topomgr/cli/score.hpp"
#include "topomgr/cli/traffic_arguments.hpp"
#include "topomgr/io/output_file.hpp"
#include "topomgr/io/placement_file.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace topomgr::cli {
namespace {
void print_summary(const Allocation& allocation, const Score& before, const Score& after,
                   std::int64_t bound) {
    fmt::print(stderr, "{} tasks on {} nodes\n", with_thousands(after.tasks),
               with_thousands(allocation.node_count()));
    std::vector<std::vector<std::string>> rows = score_rows(before);
    const std::vector<std::vector<std::string>> after_rows = score_rows(after);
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
        traffic.declare(arguments);
        search.declare(arguments);
        arguments.choice("--format", placement_formats(), "The file to write", format);
        arguments.text("-o,--output", "FILE", "Where to write it (default: standard output)", output);
    }

    [[nodiscard]] Mapping find_mapping(const TaskGraph& graph, const Allocation& allocation,
                                       const std::optional<Mapping>& current, const TimeModel& model) const {
        MapOptions options = search.options();
        options.launcher_slots_only = only_renumbers_ranks(format);
        options.current = current;
        options.time_model = model;
        return map_tasks(graph, allocation, options);
    }

    int run(const Context& context) override {
        if (context.json && output.empty()) {
            throw UsageError("--json prints the scores on standard output, so the placement needs -o FILE");
        }
        const Pattern pattern = traffic.load_pattern();
        const TaskGraph& graph = pattern.total();
        const Allocation allocation = make_allocation(context.job);
        require_format_fits(format, allocation, graph.task_count());
        const Mapping current = current_mapping(context.job, allocation, graph);
        const bool with_links = context.json || search.options().objective != Objective::hops;
        const TimeModel model = make_time_model(context.job, allocation.network());
        const Score before(pattern, allocation, current, with_links, model);
        const Mapping mapping = find_mapping(
            graph, allocation, context.job.mapping.empty() ? std::nullopt : std::optional(current), model);
        const Score after(pattern, allocation, mapping, with_links, model);
        const std::int64_t bound = hop_bytes_lower_bound(graph, allocation);

        const std::string text = format_placement(format, allocation, mapping);
        output.empty() ? fmt::print("{}", text) : write_file_atomically(output, text);
        if (context.json) {
            print_json({{"before", describe(before, allocation.network(), bound)},
                        {"after", describe(after, allocation.network(), bound)}});
        } else {
            print_summary(allocation, before, after, bound);
        }
        return 0;
    }

    TrafficArguments traffic;
    MapArguments search;
    std::string format = "slots";
    std::string output;
};

const bool registered =
    register_command<Map>(50, "map", "Find a better placement and write it for a launcher");
} // namespace
} // namespace topomgr::cli
