#include "topomgr/cli/search_arguments.hpp"

#include "mappers/map_tasks.hpp"
#include "topomgr/cli/progress.hpp"

#include <sstream>

namespace topomgr::cli {
namespace {
void parse_pins(const std::string& list, std::vector<Pin>& pins) {
    std::istringstream text(list);
    for (char separator = ','; separator == ','; text >> separator) {
        Pin& pin = pins.emplace_back();
        if (!(text >> pin.task >> separator >> pin.slot) || separator != '=') {
            break;
        }
        if (text.eof()) {
            return;
        }
    }
    throw UsageError("expected TASK=SLOT, such as 0=0,5=16, found '" + list + "'");
}
} // namespace

void SearchArguments::declare(Arguments& arguments) {
    options.threads = 0;
    arguments.begin_group("Search options");
    arguments.choice("--effort",
                     {{"fast", Effort::fast}, {"default", Effort::normal}, {"strong", Effort::strong}},
                     "How long to search", options.effort);
    arguments.choice(
        "--objective",
        {{"hops", Objective::hops}, {"congestion", Objective::congestion}, {"time", Objective::time}},
        "Lower hop-bytes, the busiest link's time, or the predicted time", options.objective);
    arguments.choice("--mapper", mapper_names(), "The algorithm", options.mapper);
    arguments.integer("--threads", "Threads to use; the result is the same (default: every core)",
                      options.threads, 1, 4096);
    arguments.integer("--seed", "The same seed gives the same result (default: 1)", options.seed);
    arguments.real("--imbalance", "FRACTION", "How far a slot's load may pass the mean (default: 0.03)",
                   options.imbalance, 1e6);
    const auto store_pins = [this](const std::string& list) { parse_pins(list, options.pins); };
    arguments.add("--pin", "TASK=SLOT,...", "Tasks that must be in given slots", store_pins).repeats = true;
    arguments.integer("--migration-cost", "Hop-bytes charged for each task that leaves its node in --mapping",
                      options.migration_cost);
    arguments.real("--time-limit", "SECONDS", "Stop searching then, at the best placement so far",
                   options.time_limit, 1e9);
}

Mapping SearchArguments::find_mapping(const Workload& workload) const {
    MapOptions completed = options;
    completed.time_model = workload.model;
    completed.current = workload.is_placed ? std::optional(workload.current) : std::nullopt;
    completed.progress = terminal_progress();
    return map_tasks(workload.traffic, workload.allocation, completed);
}
} // namespace topomgr::cli
