#include "topomgr/cli/score.hpp"
#include "topomgr/cli/traffic_arguments.hpp"
#include "topomgr/mapper.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace topomgr::cli {
namespace {
void print_text(const Score& score, const Network& network, std::int64_t lower_bound) {
    std::vector<std::vector<std::string>> rows = score_rows(score);
    if (lower_bound > 0) {
        rows.insert(rows.begin() + 1, {"lower bound", with_thousands(lower_bound)});
    }
    rows.insert(rows.begin(), {"tasks", with_thousands(score.tasks)});
    print_table(rows);
    if (score.links->hottest.empty()) {
        return;
    }
    rows = {{"hottest links", "to", "axis", "medium", "bytes", "time"}};
    for (const LinkBytes& load : score.links->hottest) {
        const Link link = *network.link(load.link);
        rows.push_back({network.name_of(link.from), network.name_of(link.to), link.axis, link.medium,
                        with_thousands(load.bytes),
                        with_unit(static_cast<double>(load.bytes) / link.bandwidth, "s")});
    }
    fmt::print("\n");
    print_table(rows);
}

struct Eval final : Command {
    void declare(Arguments& arguments) override { traffic.declare(arguments); }

    int run(const Context& context) override {
        const TaskGraph graph = traffic.load();
        const Allocation allocation = make_allocation(context.job);
        const Score score(graph, allocation, current_mapping(context.job, allocation, graph), true);
        const std::int64_t bound = hop_bytes_lower_bound(graph, allocation);
        const Network& network = allocation.network();
        context.json ? print_json(describe(score, network, bound)) : print_text(score, network, bound);
        return 0;
    }

    TrafficArguments traffic;
};

const bool registered = register_command<Eval>(40, "eval", "Score a placement of the job's traffic");
} // namespace
} // namespace topomgr::cli
