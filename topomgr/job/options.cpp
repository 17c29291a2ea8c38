#include "topomgr/job/options.hpp"

#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/io/placements/placement_formats.hpp"
#include "topomgr/stencil.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/traffic/phase.hpp"

namespace topomgr {
namespace {
std::vector<Pin> parse_pins(const std::string& list) {
    std::vector<Pin> pins;
    for (const std::string_view item : split(list, ',')) {
        const std::vector<std::string_view> parts = split(item, '=');
        const auto task = to_integer(trim(parts.front()));
        const auto slot = to_integer(trim(parts.back()));
        if (parts.size() != 2 || !task || !slot || *task != int(*task) || *slot != int(*slot)) {
            throw UsageError("--pin: expected TASK=SLOT, such as 0=0,5=16, found " + quoted(list));
        }
        pins.push_back({int(*task), int(*slot)});
    }
    return pins;
}
} // namespace

Settings settings_from(Environment environment) {
    Settings settings(option_table(), std::move(environment));
    settings.set_from_variables();
    return settings;
}

Pattern load_traffic(const Settings& settings) {
    if (int{settings.has("graph")} + int{settings.has("stencil")} + int{settings.has("pattern")} != 1) {
        throw UsageError(
            "give the traffic with one of --graph PATH, --stencil AxBxC and --pattern NAME:SHAPE");
    }
    if (!settings.has("graph") && settings.has("graph-format")) {
        throw UsageError("--graph-format is for the file of --graph");
    }
    const Pattern pattern =
        settings.has("pattern") ? parse_pattern(settings["pattern"])
        : settings.has("stencil")
            ? without_sizes(parse_stencil(settings["stencil"]))
            : read_traffic(settings["graph"], settings.chosen("graph-format"), {settings, "graph"});
    return pattern.with_tasks([&](TaskGraph graph) {
        if (settings.has("tasks")) {
            graph = graph.with_task_count(settings.count("tasks", 0));
        }
        if (settings.has("task-loads")) {
            graph = read_task_loads(TextFile(settings["task-loads"]), graph, {settings, "task-loads"});
        }
        if (settings.has("task-coordinates")) {
            graph = read_task_coordinates(TextFile(settings["task-coordinates"]), graph,
                                          {settings, "task-coordinates"});
        }
        return graph;
    });
}

void keep_to_format(std::string_view format, MapOptions& search) {
    search.launcher_slots_only = only_renumbers_ranks(format);
    search.whole_nodes = format == "nodes";
}

MapOptions search_options(const Settings& settings) {
    MapOptions options;
    // The table lists these choices in their enumerators' order.
    options.effort = Effort(settings.choice("effort").value_or(int(options.effort)));
    options.objective = Objective(settings.choice("objective").value_or(int(options.objective)));
    options.mapper = settings.chosen("mapper", options.mapper);
    options.threads = settings.count("threads", 0);
    options.seed = settings.whole("seed").value_or(options.seed);
    options.imbalance = settings.real("imbalance").value_or(options.imbalance);
    options.migration_cost = settings.whole("migration-cost").value_or(0);
    options.time_limit = settings.real("time-limit").value_or(0);
    if (settings.has("pin")) {
        options.pins = parse_pins(settings["pin"]);
    }
    return options;
}
} // namespace topomgr
