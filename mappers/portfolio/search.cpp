#include "mappers/portfolio/search.hpp"

#include "mappers/base/local_order.hpp"
#include "mappers/portfolio/contest.hpp"
#include "mappers/portfolio/starts.hpp"

#include <algorithm>

namespace topomgr {
namespace {
/// Small graphs get more sweeps, since they cost no noticeable time. Large and dense ones get fewer, since
/// their sweeps cost more, and that keeps time about linear in the graph's size.
double total_work(Effort effort, const Graph& graph) {
    const double size = graph.size();
    const double density = std::sqrt(std::max(1.0, static_cast<double>(graph.arcs.size()) / size / 8));
    if (effort == Effort::fast) {
        return std::max(40 * std::min(1.0, std::pow(size / 4096, -0.25)), 10'000 / size) / density;
    }
    if (effort == Effort::normal) {
        return std::max(340 * std::min(1.0, std::pow(size / 16'000, -0.45)), 60'000 / size) / density;
    }
    return std::max(60'000 * std::pow(size / 1024, -0.5) / density, std::min(2.5e7 / size, 1e4 * size));
}

/// `team` is null for a search within a search.
Placement run(const Instance& instance, const Hints& hints, Methods methods, double work,
              const Random& random, const Team* team, Runner& runner) {
    const auto contest = [&](std::string_view phase, int jobs, const std::function<Placement(int)>& job) {
        return run_contest(team != nullptr ? phase : "", jobs, instance.graph.size(),
                           team != nullptr ? *team : Team{}, runner, job);
    };
    // On a tree the cuts decide the cost, and annealing all levels at once adds little.
    const double refining = work * (instance.sites.kind == Sites::Kind::tree ? 0.05 : 0.5);
    const std::vector<Start> starts = choose_starts(instance, hints, methods, work - refining, runner);
    Placement best = contest("placing", static_cast<int>(starts.size()), [&](int index) {
        Random own = random.fork(index);
        return starts[index](own);
    });

    // A given placement that comes close unrefined may well lie in a better valley.
    for (const Labels& given : hints.placements) {
        if (work > 100 && placement_cost(instance, given) < 1.4 * best.cost) {
            best.keep_better(contest("placing", work > 1500 ? 2 : 1, [&](int attempt) {
                Random own = random.fork(~std::uint64_t(attempt));
                return polish(instance, given, 7 * std::sqrt(work), own, runner);
            }));
        }
    }

    // Given placements that lose change nothing, so a mapper is no worse for knowing more of them.
    const std::size_t built = starts.size() - hints.placements.size();
    const bool worth_threads = refining > 4000 || (team != nullptr && work > 1500);
    const int rivals = refining > 40'000 ? 4 : worth_threads ? 2 : 1;
    const int rounds = static_cast<int>(std::clamp(refining / 4000, 1.0, 3.0));
    for (int round = 0; round < rounds && best.cost > 0; ++round) {
        best = contest("refining", rivals, [&](int rival) {
            Random own = random.fork(built + std::size_t(round) * rivals + rival);
            Placement copy = best;
            refine(instance, copy, refining / rounds / rivals, own, runner);
            return copy;
        });
    }
    return best;
}
} // namespace

Placement search_within(const Instance& instance, const Hints& hints, Methods methods, double work,
                        const Random& random, Runner& runner) {
    return run(instance, hints, methods, work, random, nullptr, runner);
}

Placement search(const Instance& instance, const Hints& hints, Methods methods, const MapOptions& options,
                 Runner& runner) {
    const double work = total_work(options.effort, instance.graph);
    const Random random(options.seed);
    if (!is_scattered(instance.graph)) {
        return run(instance, hints, methods, work, random, &options.team, runner);
    }
    const LocalOrder local(instance.graph);
    Hints renumbered;
    TaskGrid grid;
    if (hints.grid != nullptr) {
        grid = *hints.grid;
        grid.task_of_cell = local.rename(grid.task_of_cell);
        renumbered.grid = &grid;
    }
    for (const std::vector<float>& column : hints.points) {
        renumbered.points.push_back(local.to_new(column));
    }
    for (const Labels& placement : hints.placements) {
        renumbered.placements.push_back(local.to_new(placement));
    }
    const Graph graph = local.apply(instance.graph);
    Placement best = run({graph, instance.sites, instance.capacities}, renumbered, methods, work, random,
                         &options.team, runner);
    best.site_of = local.to_old(best.site_of);
    return best;
}
} // namespace topomgr
