#include "topomgr/cli/command.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/cli/score.hpp"
#include "topomgr/scoring/prediction.hpp"

namespace topomgr::cli {
namespace {
void print_bottleneck(const Bottleneck& bottleneck) {
    constexpr std::size_t most_listed = 8;
    const std::vector<Edge>& messages = bottleneck.messages;
    const Step& step = bottleneck.step;
    print_line("");
    print_line("bottleneck: the {} from {} to {}, busy for {} at {}",
               step.kind == "link" ? "link" : step.kind + " link", step.from, step.to,
               with_unit(bottleneck.busy_seconds, "s"), with_unit(step.bandwidth, "B/s"));
    std::string listed;
    for (const Edge& message : std::span(messages).first(std::min(most_listed, messages.size()))) {
        listed += fmt::format(" {}->{}", message.from, message.to);
    }
    print_line("crossed by {}:{}{}", counted(bottleneck.message_count, "message"), listed,
               bottleneck.message_count > std::ssize(messages) || messages.size() > most_listed ? " ..."
                                                                                                : "");
}

/// Neighbours of one name and limit, such as the rounds of a tree, share a row.
void print_phases(const std::vector<PhaseTime>& phases) {
    std::vector<PhaseTime> runs;
    for (const PhaseTime& phase : phases) {
        if (runs.empty() || runs.back().name != phase.name || runs.back().limited_by != phase.limited_by) {
            runs.push_back({phase.name, 0, phase.limited_by});
        }
        runs.back().seconds += phase.seconds;
    }
    Table rows{{"phase", "time", "limited by"}};
    for (const auto& [name, seconds, limit] : runs) {
        rows.push_back({name, with_unit(seconds, "s"), std::string(limit_names[int(limit)])});
    }
    if (runs.size() > 1) {
        print_line("");
        print_table(rows);
    }
}

void print_score(const Score& score, const Job& job, const Bounds& bounds) {
    const Network& network = job.network();
    Table rows = score_rows(score);
    if (bounds.hop_bytes > 0 && job.knows_network()) {
        rows.insert(rows.begin() + 1, {"lower bound", with_thousands(bounds.hop_bytes)});
    }
    rows.push_back({"least time", with_unit(bounds.seconds, "s")});
    rows.insert(rows.begin(), {"tasks", with_thousands(score.tasks)});
    print_table(rows);
    print_phases(score.time->phases);
    if (score.time->bottleneck) {
        print_bottleneck(*score.time->bottleneck);
    }
    if (score.links->hottest.empty()) {
        return;
    }
    rows = {{"hottest links", "to", "axis", "medium", "bytes", "at its rate"}};
    for (const LinkBytes& load : score.links->hottest) {
        const Link link = *network.link(load.link);
        rows.push_back({network.name_of(link.from), network.name_of(link.to), link.axis, link.medium,
                        with_thousands(load.bytes),
                        with_unit(static_cast<double>(load.bytes) / job.model().rate(link), "s")});
    }
    print_line("");
    print_table(rows);
}

struct Eval final : Command {
    void declare(Arguments& arguments) override {
        declare_json(arguments, json);
        arguments.group(OptionGroup::traffic);
    }

    int run(const Settings& settings) override {
        const Pattern traffic = load_traffic(settings);
        const Job job(settings);
        const Score score = job.evaluate(traffic, Detail::time);
        const Bounds bounds = job.bounds(traffic, score);
        json ? print_json(describe_score(score, job, bounds)) : print_score(score, job, bounds);
        print_doubts(job);
        return 0;
    }

    bool json = false;
};

const bool has_eval = register_command<Eval>({
    .order = 50,
    .name = "eval",
    .summary = "Score a placement of the job's traffic, and predict its time",
    .details = "The placement is that of --mapping, or else the launcher's order.",
    .example = "topomgr eval --machine torus:8x8x8 --ppn 4 --stencil 32x8x8",
});
} // namespace
} // namespace topomgr::cli
