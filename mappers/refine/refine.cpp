#include "mappers/refine/refine.hpp"
#include "mappers/base/tune.hpp"

#include "mappers/refine/rebalance.hpp"

#include <algorithm>

namespace topomgr {
namespace {
double vertices_per_site(const Instance& instance) {
    return static_cast<double>(instance.graph.size()) / instance.sites.count;
}

/// Anneals clusters of vertices within sites first, coarsest first, since they move what single ones cannot.
void anneal_levels(const Instance& instance, Cooling cooling, Labels& site_of, Random& random,
                   Runner& runner) {
    const Graph& graph = instance.graph;
    if (vertices_per_site(instance) > TUNE(R_COARSE, 6) && cooling.sweeps >= TUNE(R_MINSW, 10)) {
        Coarsener coarsener;
        Labels cluster_of;
        const Load heaviest =
            std::max<Load>(2, Load(graph.total_load() / instance.sites.count / TUNE(R_HEAVY, 5)));
        const int clusters = coarsener.cluster(graph, heaviest, site_of, random, cluster_of);
        if (clusters < 0.7 * graph.size()) {
            Graph coarse;
            coarsener.contract(graph, cluster_of, clusters, coarse);
            Labels site_of_cluster(clusters);
            for (int vertex = 0; vertex < graph.size(); ++vertex) {
                site_of_cluster[cluster_of[vertex]] = site_of[vertex];
            }
            anneal_levels({coarse, instance.sites, instance.capacities},
                          {cooling.sweeps * TUNE(R_GROW, 1.5), cooling.heat, cooling.ratio}, site_of_cluster,
                          random, runner);
            std::transform(cluster_of.begin(), cluster_of.end(), site_of.begin(),
                           [&](int cluster) { return site_of_cluster[cluster]; });
            cooling.heat *= TUNE(R_FINE, 0.75);
        }
    }
    anneal_moves(instance, cooling, site_of, random, runner);
}
} // namespace

Placement settle(const Instance& instance, Labels site_of) {
    for (int vertex = 0; vertex < std::ssize(instance.graph.anchors); ++vertex) {
        site_of[vertex] =
            instance.graph.is_pinned(vertex) ? instance.graph.anchors[vertex].site : site_of[vertex];
    }
    rebalance(instance, site_of);
    const double cost = placement_cost(instance, site_of);
    return {std::move(site_of), cost};
}

Placement anneal(const Instance& instance, Labels site_of, double sweeps, int gentleness, Random& random,
                 Runner& runner) {
    // Single moves mix faster, but swaps keep a good placement intact, and suit small dense problems.
    const bool roomy = vertices_per_site(instance) >= 3;
    const bool dense =
        8 * std::ssize(instance.graph.arcs) > std::int64_t{instance.graph.size()} * instance.graph.size();
    const bool layered = instance.sites.kind == Sites::Kind::tree && instance.sites.levels.size() > 1;
    const int first_by_swaps = layered && TUNE(LAYERED, 1) ? 0 : roomy ? gentlest : dense ? 0 : 1;
    if (gentleness < first_by_swaps) {
        const double heat = (roomy ? TUNE(R_HEAT0, 0.2) : TUNE(R_HEAT1, 0.16)) * std::pow(0.4, gentleness);
        anneal_levels(instance, {sweeps, heat, TUNE(R_RATIO, 0.25)}, site_of, random, runner);
        rebalance(instance, site_of);
        anneal_swaps(instance, {std::max(1.0, sweeps * TUNE(R_POL, 0.1)), 0}, site_of, random, runner);
    } else {
        rebalance(instance, site_of);
        anneal_swaps(instance,
                     {sweeps,
                      TUNE(S_HEAT, 0.09) * std::pow(0.35, gentleness) * (layered ? TUNE(LAY_HEAT, 0.15) : 1),
                      TUNE(S_RATIO, 0.15)},
                     site_of, random, runner);
    }
    const double cost = placement_cost(instance, site_of);
    return {std::move(site_of), cost};
}

Placement anneal_or_keep(const Instance& instance, Labels site_of, double sweeps, Random& random,
                         Runner& runner) {
    if (sweeps < TUNE(P_MIN, 15)) {
        rebalance(instance, site_of);
        anneal_swaps(instance, {sweeps, 0}, site_of, random, runner);
        return settle(instance, std::move(site_of));
    }
    Placement placement = anneal(instance, site_of, sweeps, 0, random, runner);
    if (placement_cost(instance, site_of) < placement.cost) {
        placement.keep_better(settle(instance, std::move(site_of)));
    }
    return placement;
}

void refine(const Instance& instance, Placement& placement, double sweeps, Random& random, Runner& runner) {
    const double probe = sweeps * TUNE(R_PROBE, 0.12);
    int gentleness = 0;
    for (; gentleness < gentlest && !runner.out_of_time() && probe >= 4; ++gentleness) {
        Placement trial = anneal(instance, placement.site_of, probe, gentleness, random, runner);
        sweeps -= probe;
        const bool promising = trial.cost < TUNE(R_OK, 1.03) * placement.cost;
        if (TUNE(V, 0) > 1)
            std::fprintf(stderr, "   probe %d %.0f -> %.0f\n", gentleness, placement.cost, trial.cost);
        placement.keep_better(std::move(trial));
        if (promising) {
            break;
        }
    }
    if (sweeps >= 1 && !runner.out_of_time()) {
        placement.keep_better(
            anneal(instance, placement.site_of, sweeps, probe >= 4 ? gentleness : 1, random, runner));
    }
}
} // namespace topomgr
