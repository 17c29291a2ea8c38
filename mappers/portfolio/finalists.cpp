#include "mappers/portfolio/finalists.hpp"

#include "mappers/congestion/relieve.hpp"
#include "mappers/inside/inside_node.hpp"
#include "topomgr/scoring/resource_graph.hpp"
#include "topomgr/traffic/phase.hpp"

#include <algorithm>

namespace topomgr {
namespace {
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

Finalists::Finalists(const Pattern& pattern, const TaskGraph& guide, const Allocation& allocation,
                     const Metric& metric, const MapOptions& options, Runner& runner)
    : pattern_(pattern), guide_(guide), allocation_(allocation), metric_(metric), options_(options),
      runner_(runner), model_(options.time_model ? *options.time_model : TimeModel(allocation.network())) {}

void Finalists::add_given(Mapping mapping) {
    mappings_.insert(mappings_.begin() + std::ptrdiff_t(given_count_++), std::move(mapping));
}

void Finalists::add(Labels slot_of) {
    mappings_.push_back(checked(std::move(slot_of)));
}

void Finalists::add_alternative(Labels slot_of) {
    alternatives_.push_back(checked(std::move(slot_of)));
}

bool Finalists::has_gpus() const {
    return terminal_of(allocation_, 0, Memory::gpu_if_any).spot.device.has_value();
}

Mapping Finalists::checked(Labels slot_of) const {
    return {std::move(slot_of), allocation_.slot_count(), pattern_.tasks().loads(), options_.imbalance};
}

Score Finalists::score(const Mapping& mapping, Detail detail) const {
    return score_placement(pattern_, allocation_, mapping, model_, detail);
}

double Finalists::measure(const Labels& slot_of) const {
    const Mapping mapping = checked(slot_of);
    switch (objective_of(options_)) {
    case Objective::hops:
        return static_cast<double>(hops_and_migration(mapping));
    case Objective::congestion:
        return score(mapping, Detail::links).links->congestion;
    default:
        return time_placement(pattern_, allocation_, mapping, model_).seconds;
    }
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

std::vector<Mapping> Finalists::relieved(const Mapping& start, Objective objective, Effort effort) {
    if (guide_.edge_count() == 0 || options_.whole_nodes || runner_.out_of_time()) {
        return {};
    }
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
    const Problem problem(guide_, allocation_, metric_, options_, Problem::Extent::everything,
                          std::move(nodes));
    const bool is_for_time = objective == Objective::time;
    const Relief relief{model_, is_for_time ? graphs_by_phase(pattern_) : std::vector{guide_}, is_for_time,
                        relief_work(problem.graph, effort)};
    std::vector<Labels> results(effort == Effort::strong ? 4 : 1, slots_of(start));
    runner_.begin("relieving links", static_cast<int>(results.size()));
    runner_.for_each(static_cast<int>(results.size()), [&](int attempt) {
        Random random = Random(options_.seed).fork(attempt);
        relieve_congestion(problem, relief, results[attempt], random, runner_);
        runner_.finish_step();
    });
    std::vector<Mapping> mappings;
    for (Labels& slot_of : results) {
        if (!std::ranges::equal(slot_of, start.slots())) {
            mappings.push_back(checked(std::move(slot_of)));
        }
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
    // This step gains too much to be left out where the first placement alone has used up a time limit.
    runner_.allow_overtime();
    arrange_inside_nodes(guide_, allocation_, pinned, options_.launcher_slots_only, runner_, slot_of);
    return checked(std::move(slot_of));
}

void Finalists::enter_relieved(Race& race, const Mapping& fewest_hops, Limit limit, Effort effort) {
    const auto relieve = [&](const Mapping& start, Objective objective, Effort how_much) {
        for (const Mapping& mapping : relieved(start, objective, how_much)) {
            race.enter(arranged_inside(mapping));
            // The relief has chosen each task's GPU too.
            if (has_gpus()) {
                race.enter(mapping);
            }
        }
    };
    const bool is_one_exchange = pattern_.phases().size() == 1 && !has_gpus();
    if (limit == Limit::link && is_one_exchange) {
        // Just what the congestion objective does, so that the result is no slower than its.
        relieve(fewest_hops, Objective::congestion, effort);
        limit = race.quickest().time.limited_by == Limit::adapter ? Limit::adapter : Limit::overhead;
    }
    if (limit == Limit::link || (has_gpus() && (limit == Limit::adapter || limit == Limit::node))) {
        relieve(race.quickest().mapping, Objective::time, effort);
    } else if (limit == Limit::adapter) {
        // What leaves a node is what the search has lowered already.
        relieve(race.quickest().mapping, Objective::time, effort == Effort::normal ? Effort::fast : effort);
    }
}

Mapping Finalists::fastest(const Mapping& fewest_hops, Effort effort) {
    Race race(pattern_, allocation_, model_);
    const bool is_late = runner_.out_of_time();
    Mapping arranged = arranged_inside(fewest_hops);
    // Sharing adds far less than this to a time, so it need not be worked out when the limit has passed.
    constexpr double most_slowed = 3;
    std::optional<double> to_beat;
    const auto needs_no_timing = [&](const Mapping& given) {
        if (std::ranges::equal(given.slots(), arranged.slots())) {
            return true;
        }
        if (!is_plain(pattern_) || hops_and_migration(given) < 2 * hops_and_migration(arranged)) {
            return false;
        }
        if (!to_beat) {
            to_beat = is_late ? most_slowed * race.least_seconds_of(arranged) : race.enter(arranged).seconds;
        }
        return race.least_seconds_of(given) > 1.01 * *to_beat;
    };
    std::vector<Mapping> givens(mappings_.begin(), mappings_.begin() + std::ptrdiff_t(given_count_));
    const bool is_given = std::ranges::any_of(
        givens, [&](const Mapping& given) { return std::ranges::equal(given.slots(), arranged.slots()); });
    std::erase_if(givens, needs_no_timing);
    if (is_late && givens.empty()) {
        return arranged;
    }

    const Limit limit = race.enter(arranged).limited_by;
    if (is_given) {
        race.enter_as_limit(arranged);
    }
    for (const Mapping& given : givens) {
        race.enter_as_limit(given);
    }
    alternatives_.insert(alternatives_.begin(), mappings_.begin() + std::ptrdiff_t(given_count_),
                         mappings_.end());
    for (auto mapping = alternatives_.begin(); mapping != alternatives_.end() && !runner_.out_of_time();
         ++mapping) {
        race.enter(*mapping);
    }
    enter_relieved(race, fewest_hops, limit, effort);
    mappings_ = race.leaders();
    return least([&](const Mapping& mapping) { return hops_and_migration(mapping); });
}

Labels Finalists::best(bool is_regular) {
    runner_.allow(1);
    const Mapping fewest_hops = least([&](const Mapping& mapping) { return hops_and_migration(mapping); });
    const Effort effort = is_regular && options_.effort == Effort::normal ? Effort::fast : options_.effort;
    if (objective_of(options_) == Objective::hops) {
        return slots_of(arranged_inside(fewest_hops));
    }
    if (objective_of(options_) == Objective::time) {
        return slots_of(fastest(fewest_hops, effort));
    }
    std::ranges::move(relieved(fewest_hops, Objective::congestion, effort), std::back_inserter(mappings_));
    return slots_of(arranged_inside(least([&](const Mapping& mapping) {
        return std::pair(score(mapping, Detail::links).links->congestion, hops_and_migration(mapping));
    })));
}
} // namespace topomgr
