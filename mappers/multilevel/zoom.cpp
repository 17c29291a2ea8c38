#include "mappers/multilevel/zoom.hpp"

#include "mappers/multilevel/halver.hpp"
#include "mappers/refine/anneal.hpp"

#include <deque>

namespace topomgr {
namespace {
/// A graph, and ever coarser ones of its clusters. It starts at the coarsest.
class Pyramid {
public:
    Pyramid(const Graph& finest, Random& random) : finest_(finest) {
        Coarsener coarsener;
        const Load total = finest.total_load();
        while (graph().size() > 64) {
            const Graph& fine = graph();
            Labels cluster_of;
            const Load heaviest = 6 * (total / fine.size() + 1);
            const int clusters = coarsener.cluster(fine, heaviest, {}, random, cluster_of);
            if (clusters > 0.85 * fine.size()) {
                break;
            }
            Level& coarse = levels_.emplace_back();
            coarsener.contract(fine, cluster_of, clusters, coarse.graph);
            coarse.cluster_of = std::move(cluster_of);
        }
    }

    [[nodiscard]] const Graph& graph() const { return levels_.empty() ? finest_ : levels_.back().graph; }

    /// Goes to the first graph that has so many vertices, or the finest, and takes their labels along.
    void descend(double vertices, Labels& labels) {
        for (; !levels_.empty() && graph().size() < vertices; levels_.pop_back()) {
            labels = gather(labels, levels_.back().cluster_of);
        }
    }

private:
    struct Level {
        Graph graph;
        /// For each vertex of the next finer graph.
        Labels cluster_of;
    };

    const Graph& finest_;
    std::deque<Level> levels_;
};

/// Anneals as if each domain of `tier`, which covers the sites, were one site at its centre.
void anneal_among(const Labels& tier, const Domains& domains, const Instance& instance,
                  const Cooling& cooling, Labels& domain_of, Random& random, Runner& runner) {
    Labels part_of_domain(domains.size());
    Labels part_of_site(instance.sites.count);
    std::vector<Load> capacities;
    for (int part = 0; part < std::ssize(tier); ++part) {
        const Domains::Domain& domain = domains[tier[part]];
        part_of_domain[tier[part]] = part;
        capacities.push_back(domain.capacity);
        for (int at = domain.begin; at < domain.end; ++at) {
            part_of_site[domains.order()[at]] = part;
        }
    }
    const Sites centres(instance.sites, part_of_site, static_cast<int>(tier.size()));
    Labels part_of = gather(part_of_domain, domain_of);
    anneal_moves({instance.graph, centres, capacities}, cooling, part_of, random, runner);
    domain_of = gather(tier, part_of);
}
} // namespace

bool can_zoom(const Instance& instance) {
    // Clusters of a dense graph keep nearly all its edges, so they are no cheaper to move.
    const Graph& graph = instance.graph;
    return instance.sites.kind == Sites::Kind::grid && graph.anchors.empty() &&
           std::ssize(graph.arcs) <= 64 * std::int64_t{graph.size()};
}

Labels zoom(const Instance& instance, double sweeps, bool wrap, Random& random, Runner& runner) {
    constexpr double clusters_per_domain = 4;
    const Domains domains(instance.sites, instance.capacities, random);
    Halver halver(
        instance.sites, domains,
        {.effort = {1, 3, 15}, .wrap = wrap, .slack = 0.01, .outside_weight = 1.75F, .vertex_slack = 0.4},
        random);
    Pyramid pyramid(instance.graph, random);
    Labels domain_of(pyramid.graph().size(), 0);
    Labels tier{0};
    double annealed = 3;
    // Only the large domains are halved, which keeps those of a tier alike in size.
    for (double large = 0.7 * static_cast<double>(domains[0].capacity);
         std::ssize(tier) < instance.sites.count; large /= 2) {
        Labels wholes;
        for (const int domain : std::exchange(tier, {})) {
            const int half = domains[domain].halves;
            if (half != 0 && domains[domain].capacity >= static_cast<Load>(large)) {
                wholes.push_back(domain);
                tier.insert(tier.end(), {half, half + 1});
            } else {
                tier.push_back(domain);
            }
        }
        const auto count = static_cast<double>(tier.size());
        pyramid.descend(clusters_per_domain * count, domain_of);
        const Graph& graph = pyramid.graph();
        halver.halve(graph, wholes, domain_of, runner);
        const double share = count / instance.sites.count;
        const bool is_new_picture = count >= 1.3 * annealed && share < 1;
        if (is_new_picture && graph.size() >= 1.9 * count && !runner.out_of_time()) {
            const Cooling cooling{.sweeps =
                                      sweeps * std::pow(share, 0.33) * instance.graph.size() / graph.size(),
                                  .heat = std::min(0.3, 0.08 * std::pow(count / 32, -0.4)),
                                  .ratio = 0.33};
            anneal_among(tier, domains, {graph, instance.sites, instance.capacities}, cooling, domain_of,
                         random, runner);
            annealed = count;
        }
    }
    pyramid.descend(INFINITY, domain_of);
    return domains.first_sites(std::move(domain_of));
}
} // namespace topomgr
