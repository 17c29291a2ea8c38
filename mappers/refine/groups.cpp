#include "mappers/refine/groups.hpp"

#include "mappers/base/coarsener.hpp"
#include "mappers/base/split_sites.hpp"

#include <algorithm>

namespace topomgr {

void anneal_groups(const Instance& instance, const Cooling& cooling, Labels& site_of, Random& random,
                   Runner& runner) {
    const Load unit = common_unit(instance.capacities);
    if (cooling.sweeps < 1 || unit == 0) {
        return;
    }
    constexpr int most_parts = 4;
    const bool in_units =
        *std::max_element(instance.capacities.begin(), instance.capacities.end()) / unit <= most_parts;
    Labels site_of_group;
    std::vector<Load> sizes;
    for (int site = 0; site < instance.sites.count; ++site) {
        const Load parts = in_units ? instance.capacities[site] / unit : 1;
        site_of_group.insert(site_of_group.end(), parts, site);
        sizes.insert(sizes.end(), parts, instance.capacities[site] / parts);
    }
    if (3 * std::ssize(sizes) > 2 * std::int64_t{instance.graph.size()}) {
        return;
    }
    const int sites = instance.sites.count;
    const Labels group_of =
        split_sites(instance.graph, site_of, sites, Buckets(site_of_group, sites), sizes, random);
    Graph groups;
    Coarsener().contract(instance.graph, group_of, static_cast<int>(sizes.size()), groups);
    groups.loads = std::move(sizes);

    const Instance coarse{groups, instance.sites, instance.capacities};
    const double before = placement_cost(coarse, site_of_group);
    anneal_swaps(coarse, cooling, site_of_group, random, runner);
    if (placement_cost(coarse, site_of_group) < before) {
        site_of = gather(site_of_group, group_of);
    }
}
} // namespace topomgr
