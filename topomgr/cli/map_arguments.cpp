#include "topomgr/cli/map_arguments.hpp"

#include "topomgr/cli/command.hpp"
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
    throw UsageError("--pin: expected TASK=SLOT, such as 0=0,5=16, found '" + list + "'");
}
} // namespace

void MapArguments::declare(Arguments& arguments) {
    arguments.choice("--effort", {"fast", "default", "strong"}, "How long to search", effort_);
    arguments.choice("--objective", {"hops", "congestion", "time"},
                     "Lower hop-bytes, the busiest link's time, or the predicted time", objective_);
    arguments.choice("--mapper", mapper_names(), "The algorithm", mapper_);
    arguments.integer("--threads", "Threads to use; the result is the same (default: every core)", threads_,
                      1, 4096);
    arguments.integer("--seed", "The same seed gives the same result (default: 1)", seed_, 0, INT64_MAX);
    arguments.real("--imbalance", "How far a slot's load may pass the mean (default: 0.03)", imbalance_);
    arguments.list("--pin", "TASK=SLOT,...", "Tasks that must be in given slots", pins_);
    arguments.integer("--migration-cost", "Hop-bytes charged for each task that leaves its node in --mapping",
                      migration_cost_, 0, INT64_MAX);
    arguments.real("--time-limit", "Stop searching after this many seconds", time_limit_);
}

MapOptions MapArguments::options() const {
    MapOptions options;
    options.effort = effort_ == "fast" ? Effort::fast : effort_ == "strong" ? Effort::strong : Effort::normal;
    options.objective = objective_ == "congestion" ? Objective::congestion
                        : objective_ == "time"     ? Objective::time
                                                   : Objective::hops;
    options.mapper = mapper_;
    options.threads = static_cast<int>(threads_);
    options.seed = seed_;
    options.imbalance = imbalance_;
    for (const std::string& list : pins_) {
        parse_pins(list, options.pins);
    }
    options.migration_cost = migration_cost_;
    options.time_limit = time_limit_;
    options.progress = terminal_progress();
    return options;
}
} // namespace topomgr::cli
