#include "mappers/inside/zones.hpp"

#include "topomgr/model/inside_routes.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace topomgr::inside {
namespace {
double mean_distance(const NodeLayout& layout, const std::vector<int>& from, const std::vector<int>& to) {
    double sum = 0;
    for (const int a : from) {
        for (const int b : to) {
            sum += device_distance(layout, a, b);
        }
    }
    return from == to || from.empty() || to.empty() ? 0 : sum / static_cast<double>(from.size() * to.size());
}

double exit_cost(const BoundNode& node, int place) {
    const NodeLayout& layout = *node.layout;
    const Binding& binding = node.bindings[place];
    const int die = node.die_of(place);
    if (!binding.nic) {
        return die_distance(layout, die, layout.nic_die.value_or(die));
    }
    return die_distance(layout, die, layout.die_of_device(*binding.nic, die)) +
           mean_distance(layout, binding.gpus, {*binding.nic});
}
} // namespace

Zones zones_of(const BoundNode& node) {
    const NodeLayout& layout = *node.layout;
    Zones zones;
    std::map<std::tuple<int, std::vector<int>, double>, int> zone_with;
    std::vector<int> first_place;
    for (int place = 0; place < std::ssize(node.bindings); ++place) {
        const double exit = exit_cost(node, place);
        const auto [zone, is_new] =
            zone_with.try_emplace({node.die_of(place), node.bindings[place].gpus, exit}, zones.count());
        zones.zone_of_member.push_back(zone->second);
        if (is_new) {
            first_place.push_back(place);
            zones.exit_costs.push_back(exit);
            zones.packages.push_back(layout.dies[node.die_of(place)].package);
        }
    }
    const int count = zones.count();
    zones.distances.assign(first_place.size() * count, 0);
    for (int a = 0; a < count; ++a) {
        for (int b = 0; b < a; ++b) {
            const int first = first_place[a];
            const int second = first_place[b];
            zones.distances[a * count + b] = zones.distances[b * count + a] =
                die_distance(layout, node.die_of(first), node.die_of(second)) +
                mean_distance(layout, node.bindings[first].gpus, node.bindings[second].gpus);
        }
    }
    return zones;
}

Zones merged_by_package(const Zones& zones) {
    Zones merged;
    std::vector<double> sizes;
    for (int zone = 0; zone < zones.count(); ++zone) {
        const auto index = std::find(merged.packages.begin(), merged.packages.end(), zones.packages[zone]) -
                           merged.packages.begin();
        if (index == merged.count()) {
            merged.packages.push_back(zones.packages[zone]);
            merged.exit_costs.push_back(0);
            sizes.push_back(0);
        }
        merged.zone_of_member.push_back(static_cast<int>(index));
        ++sizes[index];
    }
    merged.distances.assign(sizes.size() * sizes.size(), 0);
    for (int a = 0; a < zones.count(); ++a) {
        const int from = merged.zone_of_member[a];
        merged.exit_costs[from] += zones.exit_costs[a] / sizes[from];
        for (int b = 0; b < a; ++b) {
            if (const int to = merged.zone_of_member[b]; to != from) {
                merged.distances[to * sizes.size() + from] = merged.distances[from * sizes.size() + to] +=
                    zones.distance(a, b) / (sizes[from] * sizes[to]);
            }
        }
    }
    return merged;
}
} // namespace topomgr::inside
