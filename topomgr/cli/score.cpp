#include "topomgr/cli/score.hpp"

#include "topomgr/cli/json.hpp"
#include "topomgr/scoring/prediction.hpp"

namespace topomgr::cli {
namespace {
Json describe_bottleneck(const Bottleneck& bottleneck) {
    constexpr std::size_t most_listed = 100;
    Json messages = Json::array();
    for (const Edge& message :
         std::span(bottleneck.messages).first(std::min(most_listed, bottleneck.messages.size()))) {
        messages.push_back({{"from", message.from}, {"to", message.to}, {"bytes", message.weight}});
    }
    Json result = describe_step(bottleneck.step);
    result.update({{"bytes", bottleneck.bytes},
                   {"busy_seconds", bottleneck.busy_seconds},
                   {"message_count", bottleneck.message_count},
                   {"messages", messages}});
    return result;
}
} // namespace

Json describe_step(const Step& step) {
    return {{"kind", step.kind},
            {"from", step.from},
            {"to", step.to},
            {"axis", or_null(step.axis)},
            {"medium", or_null(step.medium)},
            {"bandwidth", positive_or_null(step.bandwidth)},
            {"latency", positive_or_null(step.latency)},
            {"assumed", step.assumed}};
}

Json describe_verdict(const Verdict& verdict) {
    return {{"worthwhile", verdict.worthwhile},
            {"reason", verdict.reason},
            {"saved_seconds", verdict.saved_seconds},
            {"most_saved_seconds", verdict.most_saved_seconds},
            {"recorded_seconds", verdict.recorded_seconds ? Json(*verdict.recorded_seconds) : Json()}};
}

void print_verdict(const Verdict& verdict) {
    print_note("{}: {}", verdict.worthwhile ? "worthwhile" : "not worthwhile", verdict.reason);
}

void print_doubts(const Job& job) {
    for (const std::string& doubt : job.doubts()) {
        print_note("topomgr: {}", doubt);
    }
}

Json describe_score(const Score& score, const Job& job, const Bounds& bounds) {
    const Network& network = job.network();
    Json hottest = Json::array();
    for (const LinkBytes& load : score.links->hottest) {
        const Link link = *network.link(load.link);
        hottest.push_back({{"from", network.name_of(link.from)},
                           {"to", network.name_of(link.to)},
                           {"axis", link.axis},
                           {"medium", link.medium},
                           {"bytes", load.bytes},
                           {"bandwidth", job.model().rate(link)}});
    }
    const Prediction& prediction = *score.time;
    Json phases = Json::array();
    Json phase_seconds = Json::array();
    for (const PhaseTime& phase : prediction.phases) {
        phases.push_back({{"name", phase.name},
                          {"seconds", phase.seconds},
                          {"limited_by", limit_names[int(phase.limited_by)]}});
        phase_seconds.push_back(phase.seconds);
    }
    return {{"tasks", score.tasks},
            {"network_known", job.knows_network()},
            {"hop_bytes", score.hops.hop_bytes},
            {"lower_bound", bounds.hop_bytes},
            {"off_node_bytes", score.hops.off_node_bytes},
            {"max_link_load", score.links->max_link_load},
            {"congestion", score.links->congestion},
            {"seconds", prediction.seconds},
            {"least_seconds", bounds.seconds},
            {"limited_by", limit_names[int(prediction.limited_by)]},
            {"phases", phases},
            {"phase_seconds", phase_seconds},
            {"bottleneck", prediction.bottleneck ? describe_bottleneck(*prediction.bottleneck) : Json()},
            {"hottest_links", hottest}};
}

Table score_rows(const Score& score) {
    Table rows{{"hop-bytes", with_thousands(score.hops.hop_bytes)},
               {"off-node bytes", with_thousands(score.hops.off_node_bytes)}};
    if (score.links) {
        rows.push_back({"max link load", with_thousands(score.links->max_link_load)});
    }
    if (score.links && !score.time) {
        rows.push_back({"congestion", with_unit(score.links->congestion, "s")});
    }
    if (score.time) {
        rows.push_back({"predicted time", with_unit(score.time->seconds, "s")});
        rows.push_back({"limited by", std::string(limit_names[int(score.time->limited_by)])});
    }
    return rows;
}
} // namespace topomgr::cli
