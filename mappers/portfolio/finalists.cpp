#include "mappers/portfolio/finalists.hpp"

#include "mappers/congestion/relieve.hpp"
#include "mappers/inside/inside_node.hpp"
#include "topomgr/traffic/phase.hpp"

#include <algorithm>

namespace topomgr {
namespace {
/// Times that differ by less than this count as equal, as the model is no more exact.
constexpr double same_time = 0.005;

Labels slots_of(const Mapping& mapping) {
    return {mapping.slots().begin(), mapping.slots().end()};
}

/// Each phase's bytes with its repeats, or else all together.
std::vector<TaskGraph> graphs_by_phase(const Pattern& pattern) {
    if (pattern.phases().size() == 1 || std::ssize(pattern.phases()) > Relief::most_phases) {
        return {pattern.guide()};
    }
    std::vector<TaskGraph> graphs;
    for (const Phase& phase : pattern.phases()) {
        graphs.push_back(Pattern({phase}).guide().with_task_count(pattern.task_count()));
    }
    return graphs;
}
} // namespace

Finalists::Finalists(const Pattern& pattern, const Allocation& allocation, const Metric& metric,
                     const MapOptions& options, Runner& runner)
    : pattern_(pattern), allocation_(allocation), metric_(metric), options_(options), runner_(runner),
      model_(options.time_model ? *options.time_model : TimeModel(allocation.network())) {}

void Finalists::add_given(Mapping mapping) {
    mappings_.insert(mappings_.begin() + std::ptrdiff_t(given_count_++), std::move(mapping));
}

void Finalists::add(Labels slot_of) {
    mappings_.push_back(checked(std::move(slot_of)));
}

Mapping Finalists::checked(Labels slot_of) const {
    return {std::move(slot_of), allocation_.slot_count(), pattern_.tasks().loads(), options_.imbalance};
}

Score Finalists::score(const Mapping& mapping, Detail detail) const {
    return score_placement(pattern_, allocation_, mapping, model_, detail);
}

long double Finalists::hops_and_migration(const Mapping& mapping) const {
    auto total = static_cast<long double>(score(mapping, Detail::hops).hops.hop_bytes);
    for (int task = 0; task < mapping.task_count() && options_.migration_cost > 0; ++task) {
        const bool moved = allocation_.node_of(mapping.slot_of(task)) !=
                           allocation_.node_of(options_.current->slot_of(task));
        total += moved ? options_.migration_cost : 0;
    }
    return total;
}

/// Of equals the first, so that nothing is moved for no gain.
template <class Measure>
Mapping Finalists::least(Measure measure) const {
    std::vector<decltype(measure(mappings_[0]))> scores(mappings_.size());
    if (mappings_.size() > 1) {
        std::ranges::transform(mappings_, scores.begin(), measure);
    }
    return mappings_[std::ranges::min_element(scores) - scores.begin()];
}

std::vector<Mapping> Finalists::relieved(const Mapping& start, Effort effort) {
    // A job that has far more nodes than it needs keeps to those that it is on, so that the cost follows the
    // job.
    Labels nodes;
    if (options_.mapper == "refine" || allocation_.slot_count() / 2 > start.task_count()) {
        for (const int slot : start.slots()) {
            nodes.push_back(allocation_.node_of(slot));
        }
        std::ranges::sort(nodes);
        nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    }
    const Problem problem(pattern_.guide(), allocation_, metric_, options_, Problem::Extent::everything,
                          std::move(nodes));
    const bool is_for_time = objective_of(options_) == Objective::time;
    const Relief relief{model_, is_for_time ? graphs_by_phase(pattern_) : std::vector{pattern_.guide()},
                        is_for_time, effort};
    std::vector<Labels> results(effort == Effort::strong ? 4 : 1, slots_of(start));
    runner_.begin("relieving links", static_cast<int>(results.size()));
    runner_.for_each(static_cast<int>(results.size()), [&](int attempt) {
        Random random = Random(options_.seed).fork(attempt);
        relieve_congestion(problem, relief, results[attempt], random, runner_);
        runner_.finish_step();
    });
    std::vector<Mapping> mappings;
    for (Labels& slot_of : results) {
        mappings.push_back(checked(std::move(slot_of)));
    }
    return mappings;
}

Mapping Finalists::arranged_inside(const Mapping& mapping) {
    if (options_.whole_nodes) {
        return mapping;
    }
    Labels slot_of = slots_of(mapping);
    std::vector<char> pinned(options_.pins.empty() ? 0 : mapping.task_count(), 0);
    for (const Pin& pin : options_.pins) {
        pinned[pin.task] = 1;
    }
    // The search uses up a time limit, and this step gains too much to be left out.
    runner_.allow_overtime();
    arrange_inside_nodes(pattern_.guide(), allocation_, pinned, options_.launcher_slots_only, runner_,
                         slot_of);
    return checked(std::move(slot_of));
}

Mapping Finalists::fastest(const Mapping& fewest_hops, Effort effort) {
    struct Timed {
        Mapping mapping;
        PhaseTime whole;
    };
    std::vector<Timed> timed;
    const auto time = [&](const Mapping& mapping) {
        const auto known = std::ranges::find_if(timed, [&](const Timed& other) {
            return std::ranges::equal(other.mapping.slots(), mapping.slots());
        });
        return known != timed.end()
                   ? known->whole
                   : timed
                         .emplace_back(Timed{mapping, time_placement(pattern_, allocation_, mapping, model_)})
                         .whole;
    };
    const auto seconds_of = [](const Timed& each) { return each.whole.seconds; };
    const bool has_hurry = runner_.out_of_time();
    const Mapping arranged = arranged_inside(fewest_hops);
    double most_allowed = time(arranged).seconds * (1 + same_time);
    for (std::size_t index = 0; index < mappings_.size(); ++index) {
        const double seconds = time(mappings_[index]).seconds;
        most_allowed = index < given_count_ ? std::min(most_allowed, seconds) : most_allowed;
    }

    const Timed quickest = std::ranges::min(timed, {}, seconds_of);
    const Limit limit = time(arranged).limited_by;
    if ((limit == Limit::link || limit == Limit::adapter) && !options_.whole_nodes && !has_hurry) {
        // A node's own traffic is what the search has lowered already.
        for (const Mapping& mapping :
             relieved(quickest.mapping,
                      limit == Limit::adapter && effort == Effort::normal ? Effort::fast : effort)) {
            time(arranged_inside(mapping));
        }
    }

    most_allowed =
        std::min(most_allowed, seconds_of(std::ranges::min(timed, {}, seconds_of)) * (1 + same_time));
    mappings_.clear();
    for (const Timed& each : timed) {
        if (each.whole.seconds <= most_allowed) {
            mappings_.push_back(each.mapping);
        }
    }
    return least([&](const Mapping& mapping) { return hops_and_migration(mapping); });
}

Labels Finalists::best(bool is_folded) {
    const Mapping fewest_hops = least([&](const Mapping& mapping) { return hops_and_migration(mapping); });
    const Effort effort = is_folded && options_.effort == Effort::normal ? Effort::fast : options_.effort;
    if (objective_of(options_) == Objective::hops) {
        return slots_of(arranged_inside(fewest_hops));
    }
    if (objective_of(options_) == Objective::time) {
        return slots_of(fastest(fewest_hops, effort));
    }
    if (!options_.whole_nodes) {
        std::ranges::move(relieved(fewest_hops, effort), std::back_inserter(mappings_));
    }
    return slots_of(arranged_inside(least([&](const Mapping& mapping) {
        return std::pair(score(mapping, Detail::links).links->congestion, hops_and_migration(mapping));
    })));
}
} // namespace topomgr
