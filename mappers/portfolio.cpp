#include "mappers/portfolio.hpp"
#include "mappers/base/tune.hpp"

#include "mappers/geometry/cut.hpp"
#include "mappers/grid/fold.hpp"
#include "mappers/grid/tiles.hpp"
#include "mappers/multilevel/dual_bisection.hpp"
#include "mappers/multilevel/multisection.hpp"
#include "mappers/refine/groups.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <numeric>

namespace topomgr {
namespace {
// Work is counted in sweeps: one proposal for every vertex of the graph at hand.

double total_work(Effort effort, const Graph& graph) {
    // Small graphs get more, since it costs no noticeable time, and large ones less, to keep time linear.
    const double size = graph.size();
    const double density =
        std::pow(std::max(1.0, static_cast<double>(graph.arcs.size()) / size / 8), TUNE(W_DENSE, 0.5));
    if (effort == Effort::fast) {
        return std::max(TUNE(W_FAST, 40) * std::min(1.0, std::pow(size / 4096, -0.25)), 10'000 / size) /
               density;
    }
    if (effort == Effort::normal) {
        return std::max(TUNE(W_NORMAL, 450) * std::min(1.0, std::pow(size / 4096, -0.25)),
                        TUNE(W_MIN, 70000) / size) /
               density;
    }
    return std::max(TUNE(W_STRONG, 60'000) * std::pow(size / 1024, -0.5) / density,
                    std::min(2e7 / size, 1e4 * size));
}

/// Runs jobs on the threads and the team, and keeps the cheapest result or, among equals, the first.
class Contest {
public:
    Contest(const Team& team, Runner& runner, int vertices)
        : team_(team), runner_(runner), vertices_(vertices) {}

    Placement run(int jobs, const std::function<Placement(int)>& job) const {
        const int first = team_.member;
        const int step = team_.size;
        std::mutex keeping;
        Placement best;
        int winner = INT32_MAX;
        runner_.for_each((jobs - first + step - 1) / step, [&](int turn) {
            const int index = first + turn * step;
            Placement result = index == 0 || !runner_.out_of_time() ? job(index) : Placement{};
            const std::lock_guard lock(keeping);
            if (!result.site_of.empty() && std::pair(result.cost, index) < std::pair(best.cost, winner)) {
                best = std::move(result);
                winner = index;
            }
        });
        if (team_.size > 1) {
            // Doubles that are not negative order as their bits do.
            Proposal proposal{std::bit_cast<std::int64_t>(best.cost), winner, std::move(best.site_of)};
            proposal.placement.resize(vertices_);
            team_.keep_best(proposal);
            best = {std::move(proposal.placement), std::bit_cast<double>(proposal.cost)};
        }
        return best;
    }

private:
    const Team& team_;
    Runner& runner_;
    int vertices_;
};

class Search {
public:
    Search(const Instance& instance, const Hints& hints, Methods methods, double work, const Random& random,
           Runner& runner)
        : instance_(instance), hints_(hints), methods_(methods), work_(work), random_(random),
          runner_(runner) {}

    /// `team` is null for a search within a search.
    Placement run(const Team* team) {
        const Team alone;
        const Contest contest(team != nullptr ? *team : alone, runner_, instance_.graph.size());
        const auto phase = [&](std::string_view name, int jobs, const std::function<Placement(int)>& job) {
            if (team == nullptr) {
                return contest.run(jobs, job);
            }
            runner_.begin(name, jobs);
            return contest.run(jobs, [&](int index) {
                Placement result = job(index);
                runner_.finish_step();
                return result;
            });
        };
        choose_starts();
        Placement best = phase("placing", static_cast<int>(starts_.size()), [&](int index) {
            Random random = random_.fork(index);
            const double before = clock();
            Placement p = starts_[index](random);
            if (TUNE(V, 0) && team)
                std::fprintf(stderr, " start %d: %.0f  %.1f ms\n", index, p.cost, (clock() - before) / 1000);
            return p;
        });

        const double left = work_ * last_share();
        const int rivals = left > 40'000 ? 4 : left > 4000 || (team != nullptr && work_ > 1500) ? 2 : 1;
        const int rounds = static_cast<int>(std::clamp(left / 4000, 1.0, 3.0));
        for (int round = 0; round < rounds && best.cost > 0; ++round) {
            best = phase("refining", rivals, [&](int rival) {
                Random random = random_.fork(1000 + round * rivals + rival);
                Placement own = best;
                const double before = clock();
                refine(instance_, own, left / rounds / rivals, random, runner_);
                if (TUNE(V, 0) && team)
                    std::fprintf(stderr, " refine: %.0f  %.1f ms\n", own.cost, (clock() - before) / 1000);
                return own;
            });
        }
        return best;
    }

private:
    using Start = std::function<Placement(Random&)>;

    [[nodiscard]] bool on_tree() const { return instance_.sites.kind == Sites::Kind::tree; }

    /// On a tree the cuts decide the cost, and annealing all levels at once adds little.
    [[nodiscard]] double last_share() const { return on_tree() ? TUNE(W_LASTT, 0.05) : TUNE(W_LAST, 0.45); }

    void choose_starts() {
        const TaskGrid* grid = methods_.grid ? hints_.grid : nullptr;
        std::vector<Start> kinds;
        const bool mostly_grid = grid != nullptr && grid->share > 0.6 && grid->even;
        const bool tiled = grid != nullptr && add_tilings(*grid, mostly_grid);
        const bool has_points = methods_.geometry && (!hints_.points.empty() || hints_.grid != nullptr);
        const double share = tiled && mostly_grid ? 0.5 : 1;

        // What each further start may spend, its construction included.
        const double work = work_ * (1 - last_share()) * share;
        const int count = static_cast<int>(std::clamp(std::sqrt(work / TUNE(W_START, 50)), 1.0, 24.0));
        const int wanted = count > 4 ? count / 2 * 2 : std::max(count, work_ > 100 && share == 1 ? 2 : 1);
        start_work_ = work / wanted;

        if (tiled && mostly_grid && work_ < 100) {
            return;
        }
        int added = 0;
        if (has_points && !(tiled && mostly_grid && on_tree())) {
            starts_.emplace_back([this](Random& random) {
                return by_geometry(hints_.points.empty() ? grid_points(*hints_.grid) : hints_.points, random);
            });
            added += !hints_.points.empty() || hints_.grid->share > 0.6 ? 1 : 0;
        }
        if (methods_.multisection && !instance_.sites.levels.empty() && instance_.graph.anchors.empty() &&
            (on_tree() || !methods_.multilevel)) {
            const int units = std::max(1, wanted - added - wanted / 8);
            starts_.emplace_back([this, units](Random& random) {
                return settle(instance_, multisection(instance_, units * start_work_, random, runner_));
            });
            added += units;
        }
        for (int variant = 0; added < wanted && (methods_.multilevel || methods_.geometry || starts_.empty());
             ++added, ++variant) {
            const bool embedding = methods_.geometry &&
                                   (!methods_.multilevel || (variant % 4 == 1 && !on_tree() && !has_points));
            if (embedding) {
                const int dimensions = instance_.sites.kind == Sites::Kind::grid
                                           ? std::min<int>(std::ssize(instance_.sites.grid.axes), 4)
                                           : 3;
                starts_.emplace_back([this, dimensions](Random& random) {
                    return by_geometry(embed(instance_.graph, dimensions, random), random);
                });
            } else if (methods_.multilevel) {
                starts_.emplace_back(
                    [this, variant](Random& random) { return by_bisection(variant, random); });
            } else {
                break;
            }
        }
        for (const Labels& given : hints_.placements) {
            starts_.emplace_back([this, &given](Random& random) { return by_mending(given, random); });
        }
    }

    /// Moves whole groups first, which mends the overall layout, then single vertices.
    Placement polish(Labels site_of, Random& random) const {
        const double per_site = static_cast<double>(instance_.graph.size()) / instance_.sites.count;
        if (!instance_.graph.anchors.empty()) {
            site_of = settle(instance_, std::move(site_of)).site_of;
        }
        if (!on_tree() && per_site >= 3) {
            anneal_groups(
                instance_,
                {start_work_ * TUNE(Q_SW, 0.15) * std::min(per_site, 32.0), TUNE(Q_HEAT, 0.07), 0.15},
                site_of, random, runner_);
        }
        const double sweeps = start_work_ * TUNE(P_SW, 0.2) * (per_site >= 3 ? 1 : 2);
        return anneal_or_keep(instance_, std::move(site_of), sweeps, random, runner_);
    }

    /// Under a migration cost the current placement is the likely winner, once its plain faults are mended.
    Placement by_mending(const Labels& given, Random& random) const {
        Placement placement = settle(instance_, given);
        if (!instance_.graph.anchors.empty()) {
            anneal_swaps(instance_, {std::clamp(start_work_, 10.0, 100.0), 0}, placement.site_of, random,
                         runner_);
            placement.cost = placement_cost(instance_, placement.site_of);
        }
        return placement;
    }

    Placement by_bisection(int variant, Random& random) const {
        DualBisectionStyle style;
        style.effort =
            start_work_ < 60
                ? BisectEffort{1, 2, 15}
                : BisectEffort{static_cast<int>(std::clamp(start_work_ / TUNE(D_RUN, 200), 1.0, 8.0)), 3, 30};
        style.wrap = variant % 4 >= 2;
        style.outside_weight = variant % 3 == 2 ? TUNE(D_OUT2, 1) : TUNE(D_OUT, 0.5);
        style.slack = variant % 2 == 0 ? TUNE(D_SLACK0, 0.01) : 0;
        return polish(dual_bisection(instance_, style, random, runner_), random);
    }

    Placement by_geometry(const Points& points, Random& random) const {
        const int tries = static_cast<int>(std::clamp(start_work_ / 12, 3.0, 24.0));
        return polish(geometric_cuts(instance_, points, tries, random, runner_), random);
    }

    /// Starts that map the grid's tiles as if they were the tasks. False if no tiling fits.
    bool add_tilings(const TaskGrid& grid, bool mostly_grid) {
        const Load unit = common_unit(instance_.capacities);
        const Load heaviest = *std::max_element(instance_.graph.loads.begin(), instance_.graph.loads.end());
        if (heaviest * instance_.graph.size() != instance_.graph.total_load() || heaviest == 0 ||
            unit < 2 * heaviest) {
            return false;
        }
        const Load units =
            std::accumulate(instance_.capacities.begin(), instance_.capacities.end(), Load{0}) / unit;
        tilings_ = find_tilings(grid, unit / heaviest, units);
        const double work = work_ * (1 - last_share()) * (mostly_grid ? (work_ < 100 ? 1 : 0.5) : 0.15);
        const std::size_t count = std::min<std::size_t>(tilings_.size(), work > 4000 ? 4 : 1);
        for (std::size_t index = 0; index < count; ++index) {
            starts_.emplace_back([this, &grid, index, unit, each = work / double(count)](Random& random) {
                const Tiling& tiling =
                    tilings_[tilings_[index].surface <= 1.15 * tilings_[0].surface ? index : 0];
                return by_tiles(grid, tiling, unit, each, random);
            });
        }
        return count > 0;
    }

    Placement by_tiles(const TaskGrid& grid, const Tiling& tiling, Load unit, double work,
                       Random& random) const {
        const TiledGrid tiled = tile_grid(grid, tiling);
        const int count = static_cast<int>(tiled.tiles.task_of_cell.size());
        Graph tiles;
        Coarsener().contract(instance_.graph, tiled.tile_of_task, count, tiles);
        tiles.loads.assign(count, 1);
        tiles.anchors.clear();
        std::vector<Load> capacities;
        for (const Load capacity : instance_.capacities) {
            capacities.push_back(capacity / unit);
        }
        const double tile_work =
            work * TUNE(T_SHARE, 0.8) * std::min(64.0, static_cast<double>(instance_.graph.size()) / count);
        const Hints hints{&tiled.tiles, {}, {}};
        const Labels site_of_tile = Search({tiles, instance_.sites, capacities}, hints,
                                           {false, true, true, true}, tile_work, random.fork(0), runner_)
                                        .run(nullptr)
                                        .site_of;
        Labels site_of(instance_.graph.size());
        std::transform(tiled.tile_of_task.begin(), tiled.tile_of_task.end(), site_of.begin(),
                       [&](int tile) { return site_of_tile[tile]; });
        Placement placement = settle(instance_, std::move(site_of));
        if (work_ >= 100) {
            placement.keep_better(
                anneal(instance_, placement.site_of, start_work_ * TUNE(P_SW, 0.2), 0, random, runner_));
        }
        return placement;
    }

    Instance instance_;
    const Hints& hints_;
    Methods methods_;
    double work_;
    Random random_;
    Runner& runner_;
    std::vector<Start> starts_;
    std::vector<Tiling> tilings_;
    double start_work_ = 0;
};
} // namespace

Placement search(const Instance& instance, const Hints& hints, Methods methods, const MapOptions& options,
                 Runner& runner) {
    const double work = total_work(options.effort, instance.graph);
    return Search(instance, hints, methods, work, Random(options.seed), runner).run(&options.team);
}
} // namespace topomgr
