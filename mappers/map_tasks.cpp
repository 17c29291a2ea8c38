#include "mappers/map_tasks.hpp"
#include "mappers/base/problem.hpp"
#include "mappers/baselines/baselines.hpp"
#include "mappers/congestion/relieve.hpp"
#include "mappers/grid/fold.hpp"
#include "mappers/inside/inside_node.hpp"
#include "mappers/portfolio/search.hpp"
#include "topomgr/mapper.hpp"
#include "topomgr/model/slot_capacity.hpp"
#include "topomgr/scoring/prediction.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/timing.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace topomgr {
namespace {
struct NamedMapper {
    std::string_view name;
    Methods methods;
};

constexpr auto named_mappers = std::to_array<NamedMapper>({{"auto", {true, true, true, true}},
                                                           {"grid", {true, true, false, false}},
                                                           {"geometry", {false, true, false, false}},
                                                           {"multilevel", {false, false, true, false}},
                                                           {"multisection", {false, false, false, true}},
                                                           {"refine", {}}});

/// One call to map_tasks(): gathers valid mappings from the search and elsewhere, and picks among them by the
/// exact measure.
class MappingRun {
public:
    MappingRun(const Pattern& pattern, const Allocation& allocation, const MapOptions& options)
        : pattern_(pattern), tasks_(pattern.guide()), allocation_(allocation), options_(options),
          runner_(options), metric_(allocation.metric()),
          model_(options.time_model ? *options.time_model : TimeModel(allocation.network())) {}

    Labels by_baseline(const Baseline& baseline) {
        const Problem problem = pose(Problem::Extent::everything);
        const Labels wished = baseline.place(problem);
        Labels site_of(wished.size());
        std::transform(wished.begin(), wished.end(), site_of.begin(),
                       [&](int slot) { return problem.room.site_of_slot(slot); });
        return problem.slots_for(settle(problem.instance(), std::move(site_of)).site_of, wished);
    }

    Labels by_search(const NamedMapper& named) {
        const Problem problem = pose(Problem::Extent::compact);
        const bool is_auto = named.name == "auto";
        const bool refines_only = named.name == "refine";
        const std::optional<TaskGrid> grid = named.methods.geometry ? recognise_grid(tasks_) : std::nullopt;
        if (named.name == "grid" && !grid) {
            fail("the grid mapper found no grid in this traffic; try the auto mapper");
        }
        if (named.name == "multisection" &&
            (problem.room.sites.kind == Sites::Kind::grid || !problem.graph.anchors.empty())) {
            fail("the multisection mapper needs a hierarchical machine, and neither pins nor a migration "
                 "cost");
        }

        Hints hints{grid ? &*grid : nullptr, problem.points(), {}};
        if (options_.current) {
            consider(problem, *options_.current, hints);
        }
        if (is_auto || (refines_only && !options_.current)) {
            consider(problem, Mapping::launcher_order(tasks_.task_count(), allocation_.slot_count()), hints);
        }
        for (const Mapper& mapper : options_.extra_mappers) {
            consider(problem, mapper(tasks_, allocation_, options_), hints);
        }
        folded_ = grid && named.methods.grid && fold(problem, *grid, hints);
        if (!folded_) {
            const Methods methods =
                refines_only && hints.placements.empty() ? named_mappers[0].methods : named.methods;
            const Labels site_of = problem.room.sites.count > 1 && tasks_.edge_count() > 0
                                       ? search(problem.instance(), hints, methods, options_, runner_).site_of
                                       : any_placement(problem, hints);
            add_finalist(problem, site_of);
        }
        // The search kept to the nodes that the job is on, but moving it all may be worth its price.
        if (options_.migration_cost > 0 && !refines_only &&
            std::ssize(problem.room.nodes) < allocation_.node_count()) {
            MapOptions afresh = options_;
            afresh.migration_cost = 0;
            afresh.time_limit = options_.time_limit > 0 ? std::max(runner_.time_left(), 1e-9) : 0;
            finalists_.push_back(checked(MappingRun(pattern_, allocation_, afresh).by_search(named)));
        }
        return best_for_objective();
    }

private:
    [[nodiscard]] Problem pose(Problem::Extent extent) const {
        return {tasks_, allocation_, metric_, options_, extent};
    }

    [[nodiscard]] Mapping checked(Labels slot_of) const {
        return {std::move(slot_of), allocation_.slot_count(), tasks_.loads(), options_.imbalance};
    }

    /// A mapping from outside the search is a finalist if it is valid, and a start if it can be repaired.
    void consider(const Problem& problem, const Mapping& mapping, Hints& hints) {
        if (problem.allows(mapping)) {
            finalists_.push_back(mapping);
            ++given_count_;
        }
        if (auto site_of = problem.sites_of(mapping)) {
            hints.placements.push_back(std::move(*site_of));
        }
    }

    void add_finalist(const Problem& problem, const Labels& site_of) {
        try {
            finalists_.push_back(checked(problem.slots_for(site_of)));
        } catch (const InputError&) {
            // The packing heuristic can miss what a given mapping shows to be possible.
            if (finalists_.empty()) {
                throw;
            }
        }
    }

    /// For when no placement costs more hops than another.
    static Labels any_placement(const Problem& problem, const Hints& hints) {
        if (!hints.placements.empty()) {
            return settle(problem.instance(), hints.placements[0]).site_of;
        }
        Labels site_of;
        std::vector<Load> room = problem.room.capacities;
        for (int task = 0, site = 0; task < problem.graph.size(); ++task) {
            site += room[site] <= 0 && site + 1 < std::ssize(room) ? 1 : 0;
            room[site] -= problem.graph.loads[task];
            site_of.push_back(site);
        }
        return settle(problem.instance(), std::move(site_of)).site_of;
    }

    /// Whether the traffic off the grid's axes is negligible or, like a stencil's diagonals, travels little
    /// further.
    static bool rest_is_local(const Problem& problem, const TaskGrid& grid, const Folding& folding) {
        const double rest =
            grid.share > 1 - 1e-9 ? 0 : placement_cost(problem.instance(), folding.site_of) - folding.cost;
        return grid.share > 0.5 && rest <= folding.cost * std::max(0.05, 3 * (1 - grid.share) / grid.share);
    }

    /// True if the folding leaves nothing to search for.
    bool fold(const Problem& problem, const TaskGrid& grid, Hints& hints) {
        if (!std::holds_alternative<GridMetric>(metric_) ||
            (!tasks_.loads().empty() && problem.room.slot_capacity > 1)) {
            return false;
        }
        // A folding picks its own box from all the nodes, where the search gets a ball of them.
        const bool has_spare =
            std::ssize(problem.room.nodes) < allocation_.node_count() && !options_.launcher_slots_only;
        const std::optional<Problem> widened =
            has_spare ? std::optional(pose(Problem::Extent::everything)) : std::nullopt;
        const Problem& whole = has_spare ? *widened : problem;
        std::optional<Folding> folding = fold_grid(grid, whole.room.sites, whole.room.capacities);
        if (!folding) {
            return false;
        }
        if (!options_.pins.empty()) {
            const Pin& pin = options_.pins.front();
            slide_folding(whole.room.sites, pin.task, whole.room.site_of_slot(pin.slot), folding->site_of);
        }
        const bool anchored =
            options_.migration_cost > 0 || std::ranges::any_of(options_.pins, [&](const Pin& pin) {
                return folding->site_of[pin.task] != whole.room.site_of_slot(pin.slot);
            });
        const double close_enough = options_.effort != Effort::strong ? 1.2 : grid.share > 0.999 ? 1 : 0;
        const bool finished = folding->stretch <= close_enough && grid.even && !anchored &&
                              rest_is_local(whole, grid, *folding);
        if (finished || has_spare) {
            add_finalist(whole,
                         anchored ? settle(whole.instance(), folding->site_of).site_of : folding->site_of);
        } else {
            hints.placements.push_back(std::move(folding->site_of));
        }
        return finished;
    }

    [[nodiscard]] Score score(const Mapping& mapping, Detail detail) const {
        return score_placement(pattern_, allocation_, mapping, model_, detail);
    }

    [[nodiscard]] long double hops_and_migration(const Mapping& mapping) const {
        auto total = static_cast<long double>(score(mapping, Detail::hops).hops.hop_bytes);
        for (int task = 0; task < tasks_.task_count() && options_.migration_cost > 0; ++task) {
            const bool moved = allocation_.node_of(mapping.slot_of(task)) !=
                               allocation_.node_of(options_.current->slot_of(task));
            total += moved ? options_.migration_cost : 0;
        }
        return total;
    }

    /// Of equals the first, so that nothing is moved for no gain.
    template <class Measure>
    [[nodiscard]] Mapping least(Measure measure) const {
        std::vector<decltype(measure(finalists_[0]))> scores;
        for (const Mapping& mapping : finalists_) {
            scores.push_back(finalists_.size() > 1 ? measure(mapping)
                                                   : typename decltype(scores)::value_type{});
        }
        return finalists_[std::min_element(scores.begin(), scores.end()) - scores.begin()];
    }

    Labels best_for_objective() {
        const Mapping fewest_hops =
            least([&](const Mapping& mapping) { return hops_and_migration(mapping); });
        if (options_.objective == Objective::hops) {
            return arranged_inside(fewest_hops);
        }
        add_relieved(fewest_hops);
        if (options_.objective == Objective::congestion) {
            return arranged_inside(least([&](const Mapping& mapping) {
                return std::pair(score(mapping, Detail::links).links->congestion,
                                 hops_and_migration(mapping));
            }));
        }
        // Arranging a node lowers another measure than time, so a given mapping competes as it is too.
        const std::vector<Mapping> given(finalists_.begin(), finalists_.begin() + given_count_);
        for (Mapping& mapping : finalists_) {
            mapping = checked(arranged_inside(mapping));
        }
        for (const Mapping& mapping : given) {
            const auto is_same = [&](const Mapping& other) {
                return std::ranges::equal(other.slots(), mapping.slots());
            };
            if (std::ranges::none_of(finalists_, is_same)) {
                finalists_.push_back(mapping);
            }
        }
        const Mapping fastest = least([&](const Mapping& mapping) {
            return std::pair(predict_seconds(pattern_, allocation_, mapping, model_),
                             hops_and_migration(mapping));
        });
        return {fastest.slots().begin(), fastest.slots().end()};
    }

    void add_relieved(const Mapping& fewest_hops) {
        const Problem problem = pose(Problem::Extent::everything);
        // A good folding loads links evenly already, and annealing rarely finds better.
        const Effort effort = folded_ && options_.effort == Effort::normal ? Effort::fast : options_.effort;
        const int tries = effort == Effort::strong ? 4 : 1;
        std::vector<Labels> relieved(tries, Labels(fewest_hops.slots().begin(), fewest_hops.slots().end()));
        runner_.begin("relieving links", tries);
        runner_.for_each(tries, [&](int attempt) {
            Random random = Random(options_.seed).fork(attempt);
            relieve_congestion(problem, model_, effort, relieved[attempt], random, runner_);
            runner_.finish_step();
        });
        for (Labels& slot_of : relieved) {
            finalists_.push_back(checked(std::move(slot_of)));
        }
    }

    [[nodiscard]] Labels arranged_inside(const Mapping& mapping) {
        Labels slot_of(mapping.slots().begin(), mapping.slots().end());
        std::vector<char> pinned(options_.pins.empty() ? 0 : tasks_.task_count(), 0);
        for (const Pin& pin : options_.pins) {
            pinned[pin.task] = 1;
        }
        // The search uses up a time limit, and this step gains too much to be left out.
        runner_.allow_overtime();
        arrange_inside_nodes(tasks_, allocation_, pinned, options_.launcher_slots_only, runner_, slot_of);
        return slot_of;
    }

    const Pattern& pattern_;
    const TaskGraph& tasks_;
    const Allocation& allocation_;
    const MapOptions& options_;
    Runner runner_;
    Metric metric_;
    TimeModel model_;
    std::vector<Mapping> finalists_;
    /// So many of the first came from outside the search.
    int given_count_ = 0;
    bool folded_ = false;
};

Labels find_slots(const Pattern& pattern, const Allocation& allocation, const MapOptions& options) {
    for (const NamedMapper& named : named_mappers) {
        if (named.name == options.mapper) {
            return MappingRun(pattern, allocation, options).by_search(named);
        }
    }
    for (const Baseline& baseline : baselines()) {
        if (baseline.name == options.mapper) {
            return MappingRun(pattern, allocation, options).by_baseline(baseline);
        }
    }
    fail("there is no mapper {}; the mappers are {}", quoted(options.mapper),
         fmt::join(mapper_names(), ", "));
}
} // namespace

std::vector<std::string> mapper_names() {
    std::vector<std::string> names;
    for (const NamedMapper& named : named_mappers) {
        names.emplace_back(named.name);
    }
    for (const Baseline& baseline : baselines()) {
        names.emplace_back(baseline.name);
    }
    return names;
}

Mapping map_tasks(const TaskGraph& graph, const Allocation& allocation, const MapOptions& options) {
    return map_tasks(Pattern(graph), allocation, options);
}

Mapping map_tasks(const Pattern& pattern, const Allocation& allocation, const MapOptions& options) {
    Proposal result{0, options.team.member, find_slots(pattern, allocation, options)};
    // The members' clocks stop them at different points, so they take the first one's result.
    if (options.team.size > 1 && options.time_limit > 0) {
        options.team.keep_best(result);
    }
    return {std::move(result.placement), allocation.slot_count(), pattern.tasks().loads(), options.imbalance};
}
} // namespace topomgr
