#include "mappers/base/room.hpp"
#include "topomgr/model/slot_capacity.hpp"

#include <algorithm>

namespace topomgr {
namespace {
Labels offered_places(const Allocation& allocation, const Labels& nodes, int slot_limit) {
    Labels places;
    for (const int node : nodes) {
        int count = allocation.slots_on(node);
        while (count > 0 && allocation.slot_at(node, count - 1) >= slot_limit) {
            --count;
        }
        places.push_back(count);
    }
    return places;
}

} // namespace

Room::Room(const Allocation& all, const Metric& metric, Labels used, int slot_limit, Load capacity_of_slot,
           Load reserve)
    : allocation(all), slot_capacity(capacity_of_slot), nodes(std::move(used)),
      places(offered_places(all, nodes, slot_limit)),
      sites(metric, nodes, slot_capacity == 1 && *std::max_element(places.begin(), places.end()) == 1),
      capacities(sites.count, 0), site_of_node(all.node_count(), -1) {
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        site_of_node[nodes[index]] = sites.site_of_used[index];
        capacities[sites.site_of_used[index]] += places[index] * (slot_capacity - reserve) + reserve;
    }
}

void Room::share_evenly(Load total, double imbalance) {
    std::vector<Load> shares(capacities.size());
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const Load even = (total * places[index] - 1) / allocation.slot_count() + 1;
        shares[sites.site_of_used[index]] += static_cast<Load>((1 + imbalance) * static_cast<double>(even));
    }
    std::ranges::transform(capacities, shares, capacities.begin(), std::ranges::min);
}
} // namespace topomgr
