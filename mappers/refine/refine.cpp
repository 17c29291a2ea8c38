#include "mappers/refine/refine.hpp"

#include "mappers/base/coarsener.hpp"
#include "mappers/refine/rebalance.hpp"

#include <algorithm>

namespace topomgr {
namespace {

/// Anneals clusters of vertices within sites first, coarsest first, since they move what single ones cannot.
void anneal_levels(const Instance& instance, Cooling cooling, Labels& site_of, Random& random,
                   Runner& runner) {
    const Graph& graph = instance.graph;
    if (instance.vertices_per_site() > 5 && cooling.sweeps >= 10) {
        Coarsener coarsener;
        Labels cluster_of;
        const Load heaviest = std::max<Load>(2, graph.total_load() / instance.sites.count / 3);
        const int clusters = coarsener.cluster(graph, heaviest, site_of, random, cluster_of);
        if (clusters < 0.7 * graph.size()) {
            Graph coarse;
            coarsener.contract(graph, cluster_of, clusters, coarse);
            Labels site_of_cluster(clusters);
            for (int vertex = 0; vertex < graph.size(); ++vertex) {
                site_of_cluster[cluster_of[vertex]] = site_of[vertex];
            }
            anneal_levels({coarse, instance.sites, instance.capacities},
                          {cooling.sweeps * 1.25, cooling.heat, cooling.ratio}, site_of_cluster, random,
                          runner);
            site_of = gather(site_of_cluster, cluster_of);
            cooling.heat *= 0.75;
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
    // A site's price cannot hold a whole subtree to its capacity, so layered trees take gentle swaps too.
    const bool roomy = instance.is_roomy();
    const bool dense =
        8 * std::ssize(instance.graph.arcs) > std::int64_t{instance.graph.size()} * instance.graph.size();
    const bool layered = instance.sites.kind == Sites::Kind::tree && instance.sites.levels.size() > 1;
    const int first_by_swaps = layered ? 0 : roomy ? gentlest : dense ? 0 : 1;
    if (gentleness < first_by_swaps) {
        const double heat = (roomy ? 0.08 : 0.035) * std::pow(0.4, gentleness);
        anneal_levels(instance, {sweeps, heat, 0.25}, site_of, random, runner);
        rebalance(instance, site_of);
        // In small sites rebalancing does damage that takes some heat to mend.
        const Cooling mending{std::max(1.0, sweeps * (roomy ? 0.1 : 0.6)), roomy ? 0 : 0.015, 0.2};
        anneal_swaps(instance, mending, site_of, random, runner);
    } else {
        rebalance(instance, site_of);
        const double heat = (layered ? 0.0135 : dense ? 0.09 : 0.03) * std::pow(0.35, gentleness);
        anneal_swaps(instance, {sweeps, heat, 0.15}, site_of, random, runner);
    }
    const double cost = placement_cost(instance, site_of);
    return {std::move(site_of), cost};
}

Placement anneal_or_keep(const Instance& instance, Labels site_of, double sweeps, Random& random,
                         Runner& runner) {
    if (sweeps < 15) {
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
    const double probe = sweeps * 0.06;
    int gentleness = 0;
    for (; gentleness < gentlest && !runner.out_of_time() && probe >= 4; ++gentleness) {
        Placement trial = anneal(instance, placement.site_of, probe, gentleness, random, runner);
        sweeps -= probe;
        const bool promising = trial.cost < 1.03 * placement.cost;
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
