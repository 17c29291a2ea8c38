#include "topomgr/cli/score.hpp"

#include "topomgr/error.hpp"
#include "topomgr/io/placement_file.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace topomgr::cli {
namespace {
Json describe_bottleneck(const Bottleneck& bottleneck) {
    constexpr std::size_t most_listed = 100;
    Json messages = Json::array();
    for (const Edge& message :
         std::span(bottleneck.messages).first(std::min(most_listed, bottleneck.messages.size()))) {
        messages.push_back({{"from", message.from}, {"to", message.to}, {"bytes", message.weight}});
    }
    Json result = describe(bottleneck.step);
    result.update({{"bytes", bottleneck.bytes},
                   {"busy_seconds", bottleneck.busy_seconds},
                   {"message_count", bottleneck.messages.size()},
                   {"messages", messages}});
    return result;
}
} // namespace

Mapping current_mapping(const JobOptions& job, const Allocation& allocation, const TaskGraph& graph) {
    if (job.mapping.empty()) {
        return Mapping::launcher_order(graph.task_count(), allocation.slot_count());
    }
    Mapping mapping = read_placement(job.mapping, allocation);
    if (mapping.task_count() != graph.task_count()) {
        throw InputError(fmt::format("{}: it places {} tasks, but the traffic has {}", job.mapping,
                                     mapping.task_count(), graph.task_count()));
    }
    return mapping;
}

Score::Score(const Pattern& traffic, const Allocation& allocation, const Mapping& mapping, bool with_links,
             const std::optional<TimeModel>& model)
    : tasks(traffic.total().task_count()), hops(hop_cost(traffic.total(), allocation, mapping)), predict([=] {
          return predict_exchange(traffic, allocation, mapping,
                                  model ? *model : TimeModel(allocation.network()));
      }) {
    if (with_links) {
        links = link_cost(traffic.total(), allocation, mapping);
    }
}

Json describe(const Step& step) {
    const auto if_known = [](bool known, const auto& value) { return known ? Json(value) : Json(); };
    return {{"kind", step.kind},
            {"from", step.from},
            {"to", step.to},
            {"axis", if_known(!step.axis.empty(), step.axis)},
            {"medium", if_known(!step.medium.empty(), step.medium)},
            {"bandwidth", if_known(step.bandwidth > 0, step.bandwidth)},
            {"latency", if_known(step.latency > 0, step.latency)},
            {"assumed", step.assumed}};
}

Json describe(const Score& score, const Network& network, std::int64_t lower_bound) {
    Json hottest = Json::array();
    for (const LinkBytes& load : score.links->hottest) {
        const Link link = *network.link(load.link);
        hottest.push_back({{"from", network.name_of(link.from)},
                           {"to", network.name_of(link.to)},
                           {"axis", link.axis},
                           {"medium", link.medium},
                           {"bytes", load.bytes},
                           {"bandwidth", link.bandwidth}});
    }
    const Prediction prediction = score.predict();
    return {{"tasks", score.tasks},
            {"hop_bytes", score.hops.hop_bytes},
            {"lower_bound", lower_bound},
            {"off_node_bytes", score.hops.off_node_bytes},
            {"max_link_load", score.links->max_link_load},
            {"congestion", score.links->congestion},
            {"seconds", prediction.seconds},
            {"phase_seconds", prediction.phase_seconds},
            {"bottleneck", prediction.bottleneck ? describe_bottleneck(*prediction.bottleneck) : Json()},
            {"hottest_links", hottest}};
}

std::vector<std::vector<std::string>> score_rows(const Score& score) {
    std::vector<std::vector<std::string>> rows{{"hop-bytes", with_thousands(score.hops.hop_bytes)},
                                               {"off-node bytes", with_thousands(score.hops.off_node_bytes)}};
    if (score.links) {
        rows.push_back({"max link load", with_thousands(score.links->max_link_load)});
        rows.push_back({"congestion", with_unit(score.links->congestion, "s")});
    }
    return rows;
}
} // namespace topomgr::cli
