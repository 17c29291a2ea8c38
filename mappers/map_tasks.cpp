#include "mappers/map_tasks.hpp"
#include "mappers/base/problem.hpp"
#include "mappers/baselines/baselines.hpp"
#include "mappers/grid/fold.hpp"
#include "mappers/grid/free_box.hpp"
#include "mappers/grid/lines.hpp"
#include "mappers/grid/tiles.hpp"
#include "mappers/portfolio/finalists.hpp"
#include "mappers/portfolio/search.hpp"
#include "topomgr/mapper.hpp"
#include "topomgr/model/slot_capacity.hpp"
#include "topomgr/scoring/prediction.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/traffic/phase.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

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

/// The same traffic among other tasks. Those whose number is negative must be silent.
TaskGraph regrouped(const TaskGraph& graph, const Labels& group_of, int groups) {
    const Adjacency& rows = graph.adjacency();
    std::vector<Edge> edges;
    for (int task = 0; task < graph.task_count(); ++task) {
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            if (graph.is_directed() || rows.neighbours[arc] > task) {
                edges.push_back({group_of[task], group_of[rows.neighbours[arc]], graph.sent()[arc]});
            }
        }
    }
    return (graph.is_directed() ? TaskGraph::from_sends : TaskGraph::from_edges)(groups, edges);
}

Labels find_slots(const Pattern& pattern, const Allocation& allocation, const MapOptions& options);

/// The grid that deal_lines() may place; empty if the pattern has none, or the options need another mapper.
Labels lines_to_deal(const Pattern& pattern, const Allocation& allocation, const MapOptions& options) {
    const bool is_free = options.mapper == "auto" && !options.whole_nodes && options.pins.empty() &&
                         options.migration_cost == 0 && options.extra_mappers.empty();
    return is_free && pattern.task_count() <= allocation.slot_count() ? grid_of_lines(pattern) : Labels();
}

/// Lines with more pairs than this are only dealt, as a search among their pairs takes seconds.
constexpr std::int64_t most_searched_pairs = 1 << 21;

/// One call to map_tasks(): gathers finalists from the search and from elsewhere.
class MappingRun {
public:
    MappingRun(const Pattern& pattern, const Allocation& allocation, const MapOptions& options)
        : pattern_(pattern), allocation_(allocation), options_(options), runner_(options),
          lines_(lines_to_deal(pattern, allocation, options)),
          has_pairs_(lines_.empty() || pair_count(pattern) <= most_searched_pairs),
          tasks_(has_pairs_ ? pattern.guide() : pattern.tasks()), metric_(allocation.metric()),
          finalists_(pattern, tasks_, allocation, metric_, options, runner_) {
        // The finalists need the other half of a time limit.
        if (objective_of(options) != Objective::hops || allocation.inside(0) != nullptr) {
            runner_.allow(0.5);
        }
    }

    /// Maps each node's worth of consecutive tasks as one.
    Labels by_whole_nodes() {
        if (!has_equal_nodes()) {
            fail("an order of whole nodes needs as many slots on each, a slot for every task, and no pins or "
                 "migration cost");
        }
        const Labels in_order = count_up(tasks_.task_count());
        finalists_.add_given(
            {in_runs(in_order, count_up(allocation_.node_count())), allocation_.slot_count()});
        map_runs(in_order, objective_of(options_));
        return finalists_.best(false);
    }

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
        const bool is_settled =
            !finalists_.empty() && std::ranges::all_of(pattern_.phases(), [&](const Phase& phase) {
                return is_the_same_in_any_order(phase, allocation_, tasks_.task_count());
            });
        if (!lines_.empty() && !is_settled) {
            deal(problem);
        }
        const bool searches = !is_settled && has_pairs_;
        const bool fits_exactly = searches && named.methods.grid && grid && fold(problem, *grid, hints);
        const bool is_folded = fits_exactly || (searches && named.methods.grid && map_talkers());
        if (searches && is_auto && !fits_exactly &&
            (is_folded || (grid && grid->share > TaskGrid::dominant_share))) {
            add_single_methods(grid.has_value());
        }
        if (searches && !is_folded) {
            const Methods methods =
                refines_only && hints.placements.empty() ? named_mappers[0].methods : named.methods;
            if (is_auto && grid) {
                add_runs_for_slivers(problem, *grid);
            }
            search_in(problem, hints, methods);
            if (is_auto && objective_of(options_) == Objective::time && finalists_.has_gpus()) {
                add_alternatives(problem, hints.grid);
            }
            // Leaving a few nodes empty under each switch may keep a group of tasks under one.
            constexpr int most_spare = 2;
            if (is_auto && has_spare(problem) && !std::holds_alternative<GridMetric>(metric_) &&
                options_.migration_cost == 0 &&
                allocation_.slot_count() <= most_spare * tasks_.task_count()) {
                search_in(pose(Problem::Extent::everything), {hints.grid, hints.points, {}}, methods);
            }
        }
        // The search kept to the nodes that the job is on, but moving it all may be worth its price.
        if (options_.migration_cost > 0 && !refines_only &&
            std::ssize(problem.room.nodes) < allocation_.node_count()) {
            MapOptions afresh = options_;
            afresh.migration_cost = 0;
            afresh.time_limit = for_part().time_limit;
            afresh.objective = Objective::hops;
            finalists_.add(MappingRun(pattern_, allocation_, afresh).by_search(named));
        }
        return finalists_.best(is_folded ||
                               (!lines_.empty() && !std::holds_alternative<GridMetric>(metric_)));
    }

private:
    [[nodiscard]] Problem pose(Problem::Extent extent) const {
        return {tasks_, allocation_, metric_, options_, extent};
    }

    [[nodiscard]] bool has_spare(const Problem& problem) const {
        return std::ssize(problem.room.nodes) < allocation_.node_count() && !options_.launcher_slots_only;
    }

    /// For a run on other tasks within this one.
    [[nodiscard]] MapOptions for_part() const {
        MapOptions part = options_;
        part.objective = Objective::hops;
        part.current.reset();
        part.extra_mappers.clear();
        part.time_limit = options_.time_limit > 0 ? std::max(runner_.time_left(), 1e-9) : 0;
        return part;
    }

    [[nodiscard]] bool has_equal_nodes() const {
        for (int node = 0; node < allocation_.node_count(); ++node) {
            if (allocation_.slots_on(node) != allocation_.slots_on(0)) {
                return false;
            }
        }
        return tasks_.task_count() <= allocation_.slot_count() && options_.pins.empty() &&
               options_.migration_cost == 0;
    }

    /// The slots of tasks that fill one node after the other, in the order of their `numbers`.
    [[nodiscard]] Labels in_runs(Labels numbers, const Labels& node_of_run) const {
        const int size = allocation_.slots_on(0);
        for (std::int32_t& number : numbers) {
            number = allocation_.slot_at(node_of_run[number / size], number % size);
        }
        return numbers;
    }

    /// Adds a finalist of that kind, by mapping each node's worth of tasks as one.
    void map_runs(const Labels& numbers, Objective objective) {
        Labels run_of = numbers;
        for (std::int32_t& run : run_of) {
            run /= allocation_.slots_on(0);
        }
        MapOptions of_runs = for_part();
        of_runs.objective = objective;
        of_runs.whole_nodes = false;
        const Pattern runs({{.work = regrouped(tasks_, run_of, std::ranges::max(run_of) + 1),
                             .unit_bytes = pattern_.phases().front().unit_bytes}});
        finalists_.add(in_runs(
            numbers, find_slots(runs, {allocation_.shared_network(), allocation_.nodes(), 1}, of_runs)));
    }

    /// On a small grid one edge is several percent, and each method alone may find what the mixture misses.
    void add_single_methods(bool has_grid) {
        constexpr int small_grid = 512;
        if (tasks_.task_count() > std::min(small_grid, allocation_.slot_count()) ||
            options_.migration_cost > 0 || !std::holds_alternative<GridMetric>(metric_)) {
            return;
        }
        for (const char* name : {"grid", "geometry", "multilevel"}) {
            MapOptions alone = for_part();
            alone.mapper = name;
            if (has_grid || alone.mapper != "grid") {
                finalists_.add(find_slots(tasks_, allocation_, alone));
            }
        }
    }

    void deal(const Problem& problem) {
        // Each try scores the whole job. A hierarchy has few deals that differ.
        const double affordable =
            std::min(1e6 / tasks_.task_count(), std::holds_alternative<GridMetric>(metric_) ? 24.0 : 8.0);
        const double scale = options_.effort == Effort::fast     ? 0.25
                             : options_.effort == Effort::normal ? 1
                                                                 : 8;
        finalists_.add(deal_lines(
            lines_, problem.room, static_cast<int>(affordable * scale),
            [&](const Labels& slot_of) { return finalists_.measure(slot_of); }, Random(options_.seed),
            runner_));
    }

    /// Where the only boxes that fit are slivers, a heavy axis is best cut into runs.
    void add_runs_for_slivers(const Problem& problem, const TaskGrid& grid) {
        if (!grid.is_dominant() || !tasks_.loads().empty()) {
            return;
        }
        const auto [lightest, heaviest] = std::ranges::minmax(grid.axes, {}, &GridAxis::weight);
        const bool suits_runs =
            2 * lightest.weight < heaviest.weight && has_equal_nodes() && allocation_.slots_on(0) > 1 &&
            (!options_.launcher_slots_only || tasks_.task_count() == allocation_.slot_count());
        const Load unit = common_unit(problem.room.capacities);
        const Load units =
            std::accumulate(problem.room.capacities.begin(), problem.room.capacities.end(), Load{0}) / unit;
        if (suits_runs && are_slivers(grid, find_tilings(grid, unit, units), unit)) {
            map_runs(count_along_heaviest(grid), Objective::hops);
        }
    }

    void search_in(const Problem& problem, const Hints& hints, Methods methods) {
        add_finalist(problem, problem.room.sites.count > 1 && tasks_.edge_count() > 0
                                  ? search(problem.instance(), hints, methods, options_, runner_).site_of
                                  : any_placement(problem, hints));
    }

    /// Among GPUs, placements of equal hop-bytes differ by a tenth in time, by how their flows share the
    /// adapters. A small job can afford to time many.
    void add_alternatives(const Problem& by_hops, const TaskGrid* grid) {
        // An adapter is a link too, though a hierarchy's hops may not count it.
        Metric metric = metric_;
        if (auto* tree = std::get_if<TreeMetric>(&metric)) {
            for (int& distance : tree->level_distances) {
                ++distance;
            }
        }
        const Problem problem(tasks_, allocation_, metric, options_, Problem::Extent::everything,
                              by_hops.room.nodes);
        constexpr int most_alternatives = 24;
        constexpr int tasks_in_all = 24'576;
        // Rough searches differ more.
        constexpr std::array sweeps{20, 60, 200};
        const int count = std::min(most_alternatives, tasks_in_all / tasks_.task_count());
        for (int index = 0; index < count && problem.room.sites.count > 1 && tasks_.edge_count() > 0 &&
                            tasks_.task_count() <= problem.slot_limit && !runner_.out_of_time();
             ++index) {
            const Methods methods{.grid = index % 2 == 0, .multilevel = true};
            finalists_.add_alternative(problem.slots_for(
                search_within(problem.instance(), {grid, {}, {}}, methods, sweeps[index % sweeps.size()],
                              Random(options_.seed).fork(index), runner_)
                    .site_of));
        }
    }

    /// Idle tasks hide a grid. If the others are one, maps them alone, and returns true.
    bool map_talkers() {
        const std::vector<std::int32_t>& offsets = tasks_.adjacency().offsets;
        Labels index_of(tasks_.task_count(), -1);
        int talkers = 0;
        for (int task = 0; task < tasks_.task_count(); ++task) {
            index_of[task] = offsets[task + 1] > offsets[task] ? talkers++ : -1;
        }
        if (talkers == 0 || talkers == tasks_.task_count() ||
            tasks_.task_count() > allocation_.slot_count() || !options_.pins.empty() ||
            options_.migration_cost > 0) {
            return false;
        }
        const TaskGraph theirs = regrouped(tasks_, index_of, talkers);
        if (const auto grid = recognise_grid(theirs); !grid || !grid->is_dominant()) {
            return false;
        }
        const Labels found = find_slots(theirs, allocation_, for_part());
        std::vector<bool> is_taken(allocation_.slot_count());
        for (const int slot : found) {
            is_taken[slot] = true;
        }
        int free = -1;
        for (std::int32_t& entry : index_of) {
            free = entry >= 0
                       ? free
                       : static_cast<int>(std::find(is_taken.begin() + free + 1, is_taken.end(), false) -
                                          is_taken.begin());
            entry = entry >= 0 ? found[entry] : free;
        }
        finalists_.add(std::move(index_of));
        return true;
    }

    /// A mapping from outside the search is a finalist if it is valid, and a start if it can be repaired.
    void consider(const Problem& problem, const Mapping& mapping, Hints& hints) {
        if (problem.allows(mapping)) {
            finalists_.add_given(mapping);
        }
        if (auto site_of = problem.sites_of(mapping)) {
            hints.placements.push_back(std::move(*site_of));
        }
    }

    void add_finalist(const Problem& problem, const Labels& site_of) {
        try {
            finalists_.add(problem.slots_for(site_of));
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
        const bool may_widen = has_spare(problem);
        std::optional<Problem> widened =
            may_widen ? std::optional(pose(Problem::Extent::everything)) : std::nullopt;
        const auto try_folding = [&](const Problem& in) {
            return fold_grid(grid, in.room.sites, in.room.capacities);
        };
        std::optional<Folding> folding = try_folding(may_widen ? *widened : problem);
        if (!folding && may_widen && options_.pins.empty() && options_.migration_cost == 0) {
            if (Labels box = find_free_box(grid, allocation_, std::get<GridMetric>(metric_)); !box.empty()) {
                folding = try_folding(widened.emplace(tasks_, allocation_, metric_, options_,
                                                      Problem::Extent::everything, std::move(box)));
            }
        }
        if (!folding) {
            return false;
        }
        const Problem& whole = may_widen ? *widened : problem;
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
        if (finished || may_widen) {
            add_finalist(whole,
                         anchored ? settle(whole.instance(), folding->site_of).site_of : folding->site_of);
        } else {
            hints.placements.push_back(std::move(folding->site_of));
        }
        return finished;
    }

    const Pattern& pattern_;
    const Allocation& allocation_;
    const MapOptions& options_;
    Runner runner_;
    Labels lines_;
    bool has_pairs_;
    const TaskGraph& tasks_;
    Metric metric_;
    Finalists finalists_;
};

Labels find_slots(const Pattern& pattern, const Allocation& allocation, const MapOptions& options) {
    if (options.whole_nodes) {
        return MappingRun(pattern, allocation, options).by_whole_nodes();
    }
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
