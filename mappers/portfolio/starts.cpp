#include "mappers/portfolio/starts.hpp"

#include "mappers/base/coarsener.hpp"
#include "mappers/geometry/cut.hpp"
#include "mappers/geometry/embed.hpp"
#include "mappers/grid/jagged.hpp"
#include "mappers/multilevel/dual_bisection.hpp"
#include "mappers/multilevel/multisection.hpp"
#include "mappers/multilevel/zoom.hpp"
#include "mappers/refine/groups.hpp"

#include <algorithm>
#include <numeric>

namespace topomgr {
namespace {
/// With fewer sweeps than this, a grid gets its tiles and nothing else.
constexpr double work_for_more_than_tiles = 60;

/// The ways to a first placement, each for `work` sweeps with its construction included.
struct Builder {
    const Instance& instance;
    double work;
    Runner& runner;

    /// Swaps what whole sites hold, which mends the overall layout, for a `share` of the work.
    void move_groups(Labels& site_of, double share, double heat, Random& random) const {
        if (instance.is_roomy() && instance.sites.kind != Sites::Kind::tree) {
            // Among thousands of sites, swaps no longer change the overall layout.
            const double cheaper_by = std::min(instance.vertices_per_site(), 32.0);
            const double worth = std::min(1.0, std::sqrt(512.0 / instance.sites.count));
            anneal_groups(instance,
                          {.sweeps = share * work * cheaper_by * worth, .heat = heat, .ratio = 0.15}, site_of,
                          random, runner);
        }
    }

    [[nodiscard]] Placement polish(Labels site_of, Random& random) const {
        if (!instance.graph.anchors.empty()) {
            site_of = settle(instance, std::move(site_of)).site_of;
        }
        move_groups(site_of, 0.15, 0.05, random);
        return anneal_or_keep(instance, std::move(site_of), work * (instance.is_roomy() ? 0.2 : 0.4), random,
                              runner);
    }

    /// Under a migration cost the current placement is the likely winner, once its plain faults are mended.
    [[nodiscard]] Placement by_mending(const Labels& given, Random& random) const {
        Placement placement = settle(instance, given);
        if (!instance.graph.anchors.empty()) {
            anneal_swaps(instance, {.sweeps = std::clamp(work, 10.0, 100.0)}, placement.site_of, random,
                         runner);
            placement.cost = placement_cost(instance, placement.site_of);
        }
        return placement;
    }

    /// No one style is best, so successive variants differ in it.
    [[nodiscard]] Placement by_bisection(int variant, Random& random) const {
        HalvingStyle style;
        const int runs = static_cast<int>(std::min(work / 60, 8.0));
        style.effort = runs == 0 ? BisectEffort{.seeds = 2, .patience = 15} : BisectEffort{.runs = runs};
        style.wrap = variant % 4 >= 2;
        style.outside_weight = variant % 3 == 2 ? 1 : 0.5;
        style.slack = variant % 2 == 0 ? 0.01 : 0;
        return polish(dual_bisection(instance, style, random, runner), random);
    }

    [[nodiscard]] Placement by_zooming(int variant, Random& random) const {
        Labels site_of = zoom(instance, 1.15 * std::pow(work, 0.8), variant % 2 == 1, random, runner);
        move_groups(site_of, 0.1, 0.02, random);
        return anneal(instance, std::move(site_of), (instance.is_roomy() ? 0.75 : 0.3) * work, 0, random,
                      runner);
    }

    [[nodiscard]] Placement by_geometry(const Points& points, Random& random) const {
        const int tries = static_cast<int>(std::clamp(work / 12, 3.0, 24.0));
        return polish(geometric_cuts(instance, points, tries, random, runner), random);
    }

    [[nodiscard]] Placement by_embedding(Random& random) const {
        const int axes = static_cast<int>(instance.sites.grid.axes.size());
        return by_geometry(embed(instance.graph, axes > 0 ? std::min(axes, 4) : 3, random), random);
    }

    [[nodiscard]] Placement by_multisection(Random& random) const {
        return settle(instance, multisection(instance, work, random, runner));
    }

    /// Searches for places for the tiles as if they were the tasks, each taking one `unit` of capacity.
    [[nodiscard]] Placement by_tiles(const TaskGrid& grid, const Tiling& tiling, Load unit,
                                     Random& random) const {
        const TiledGrid tiled = tile_grid(grid, tiling);
        const int count = static_cast<int>(tiled.tiles.task_of_cell.size());
        Graph tiles;
        Coarsener().contract(instance.graph, tiled.tile_of_task, count, tiles);
        tiles.loads.assign(count, 1);
        tiles.anchors.clear();
        std::vector<Load> capacities;
        for (const Load capacity : instance.capacities) {
            capacities.push_back(capacity / unit);
        }
        const double cheaper_by = std::min(64.0, static_cast<double>(instance.graph.size()) / count);
        const Labels site_of_tile =
            search_within({tiles, instance.sites, capacities}, {&tiled.tiles, {}, {}},
                          {.geometry = true, .multilevel = true, .multisection = true},
                          1.2 * work * cheaper_by, random.fork(0), runner)
                .site_of;
        Placement placement = settle(instance, gather(site_of_tile, tiled.tile_of_task));
        if (work >= work_for_more_than_tiles) {
            placement.keep_better(anneal(instance, placement.site_of, 0.15 * work, 0, random, runner));
        }
        return placement;
    }
};

/// Adds nothing unless the tasks' loads are equal and some tiling fits the sites.
void add_tilings(const Instance& instance, const TaskGrid& grid, double work, Runner& runner,
                 std::vector<Start>& starts) {
    const std::vector<Load>& loads = instance.graph.loads;
    const Load unit = common_unit(instance.capacities);
    if (std::count(loads.begin(), loads.end(), loads[0]) != std::ssize(loads) || loads[0] == 0 ||
        unit < 2 * loads[0]) {
        return;
    }
    const Load units =
        std::accumulate(instance.capacities.begin(), instance.capacities.end(), Load{0}) / unit;
    const std::vector<Tiling> boxes = find_tilings(grid, unit / loads[0], units);
    std::vector<Tiling> tilings =
        find_jagged_tilings(grid, unit / loads[0], units, boxes.empty() ? INFINITY : boxes[0].surface);
    tilings.insert(tilings.end(), boxes.begin(), boxes.end());
    // One tile would leave nothing to place.
    const int count = tilings.empty() || tilings[0].surface == 0 ? 0 : work > 1000 ? 2 : 1;
    for (int index = 0; index < count; ++index) {
        const bool rivals_best =
            index < std::ssize(tilings) && tilings[index].surface <= 1.15 * tilings[0].surface;
        starts.emplace_back([&grid, unit, tiling = tilings[rivals_best ? index : 0],
                             builder = Builder{instance, work / count, runner}](Random& random) {
            return builder.by_tiles(grid, tiling, unit, random);
        });
    }
}

/// Starts grow in number and in length alike. Many come in an even number, for two threads.
int start_count(double work, int least) {
    const int count = static_cast<int>(std::clamp(std::sqrt(work / 300), 1.0, 24.0));
    return count > 4 ? count / 2 * 2 : std::max(count, least);
}

void add_general(const Instance& instance, const Hints& hints, Methods methods, double work, Runner& runner,
                 std::vector<Start>& starts) {
    const bool on_tree = instance.sites.kind == Sites::Kind::tree;
    const bool has_rival = !starts.empty() && hints.grid->is_dominant();
    const int wanted = start_count(work, (has_rival && on_tree) || work < 30 ? 1 : 2);
    const Builder builder{instance, work / wanted, runner};
    int added = 0;

    const bool has_points = methods.geometry && (!hints.points.empty() || hints.grid != nullptr);
    if (has_points && !(has_rival && on_tree)) {
        starts.emplace_back([builder, &hints](Random& random) {
            return builder.by_geometry(hints.points.empty() ? grid_points(*hints.grid) : hints.points,
                                       random);
        });
        const bool may_win = !hints.points.empty() || hints.grid->share > TaskGrid::dominant_share;
        added += may_win && !(on_tree && methods.multisection) ? 1 : 0;
    }
    // Multisection picks its best try at each level, which beats picking among whole placements.
    if (methods.multisection && instance.graph.anchors.empty() && (on_tree || !methods.multilevel)) {
        const int shares = std::max(1, wanted - added - wanted / 8);
        starts.emplace_back([longer = Builder{instance, shares * builder.work, runner}](Random& random) {
            return longer.by_multisection(random);
        });
        added += shares;
    }
    const bool zooms = can_zoom(instance);
    const bool embedding_may_win = !on_tree && !has_points && !(zooms && instance.is_roomy());
    for (int variant = 0; added < wanted && (methods.multilevel || methods.geometry); ++added, ++variant) {
        const bool embeds =
            methods.geometry && (!methods.multilevel || (variant % 4 == 1 && embedding_may_win));
        starts.emplace_back([builder, variant, embeds, zooms](Random& random) {
            return embeds  ? builder.by_embedding(random)
                   : zooms ? builder.by_zooming(variant, random)
                           : builder.by_bisection(variant, random);
        });
    }
}
} // namespace

Placement polish(const Instance& instance, Labels site_of, double work, Random& random, Runner& runner) {
    return Builder{instance, work, runner}.polish(std::move(site_of), random);
}

std::vector<Start> choose_starts(const Instance& instance, const Hints& hints, Methods methods, double work,
                                 Runner& runner) {
    std::vector<Start> starts;
    const bool is_grid = hints.grid != nullptr && hints.grid->is_dominant();
    const double for_tiles = !is_grid || !instance.is_roomy()           ? 0.15
                             : work < work_for_more_than_tiles          ? 1
                             : instance.sites.kind == Sites::Kind::grid ? 0.7
                                                                        : 0.4;
    if (methods.grid && hints.grid != nullptr) {
        add_tilings(instance, *hints.grid, for_tiles * work, runner, starts);
    }
    if (const double left = work * (starts.empty() ? 1 : 1 - for_tiles); left > 0) {
        add_general(instance, hints, methods, left, runner, starts);
    }
    for (const Labels& given : hints.placements) {
        starts.emplace_back([&given, builder = Builder{instance, work / 2, runner}](Random& random) {
            return builder.by_mending(given, random);
        });
    }
    return starts;
}
} // namespace topomgr
