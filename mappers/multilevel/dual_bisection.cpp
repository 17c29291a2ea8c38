#include "mappers/multilevel/dual_bisection.hpp"

namespace topomgr {
Labels dual_bisection(const Instance& instance, const HalvingStyle& style, Random& random, Runner& runner) {
    const Domains domains(instance.sites, instance.capacities, random);
    Halver halver(instance.sites, domains, style, random);
    Labels domain_of(instance.graph.size(), 0);
    for (Labels level{0}; !level.empty();) {
        std::erase_if(level, [&](int domain) { return domains[domain].halves == 0; });
        halver.halve(instance.graph, level, domain_of, runner);
        Labels halves;
        for (const int domain : level) {
            halves.insert(halves.end(), {domains[domain].halves, domains[domain].halves + 1});
        }
        level = std::move(halves);
    }
    return domains.first_sites(std::move(domain_of));
}
} // namespace topomgr
