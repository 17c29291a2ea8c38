#include "topomgr/cli/score.hpp"
#include "topomgr/cli/traffic_arguments.hpp"
#include "topomgr/mapper.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace topomgr::cli {
namespace {
void print_bottleneck(const Bottleneck& bottleneck) {
    constexpr std::size_t most_listed = 8;
    const std::vector<Edge>& messages = bottleneck.messages;
    fmt::print("\nbottleneck: the {} from {} to {}, busy for {} at {}\ncrossed by {} message{}:",
               bottleneck.step.kind == "link" ? "link" : bottleneck.step.kind + " link", bottleneck.step.from,
               bottleneck.step.to, with_unit(bottleneck.busy_seconds, "s"),
               with_unit(bottleneck.step.bandwidth, "B/s"), with_thousands(std::ssize(messages)),
               messages.size() == 1 ? "" : "s");
    for (const Edge& message : std::span(messages).first(std::min(most_listed, messages.size()))) {
        fmt::print(" {}->{}", message.from, message.to);
    }
    fmt::print("{}\n", messages.size() > most_listed ? " ..." : "");
}

void print_text(const Score& score, const Network& network, std::int64_t lower_bound) {
    std::vector<std::vector<std::string>> rows = score_rows(score);
    if (lower_bound > 0) {
        rows.insert(rows.begin() + 1, {"lower bound", with_thousands(lower_bound)});
    }
    rows.insert(rows.begin(), {"tasks", with_thousands(score.tasks)});
    const Prediction prediction = score.predict();
    rows.push_back({"predicted time", with_unit(prediction.seconds, "s")});
    print_table(rows);
    if (prediction.bottleneck) {
        print_bottleneck(*prediction.bottleneck);
    }
    if (score.links->hottest.empty()) {
        return;
    }
    rows = {{"hottest links", "to", "axis", "medium", "bytes", "at raw rate"}};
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
        const Pattern pattern = traffic.load_pattern();
        const TaskGraph& graph = pattern.total();
        const Allocation allocation = make_allocation(context.job);
        const Score score(pattern, allocation, current_mapping(context.job, allocation, graph), true,
                          make_time_model(context.job, allocation.network()));
        const std::int64_t bound = hop_bytes_lower_bound(graph, allocation);
        const Network& network = allocation.network();
        context.json ? print_json(describe(score, network, bound)) : print_text(score, network, bound);
        return 0;
    }

    TrafficArguments traffic;
};

const bool registered =
    register_command<Eval>(40, "eval", "Score a placement of the job's traffic, and predict its time");
} // namespace
} // namespace topomgr::cli
