#include "platforms/node/binding/device_assignment.hpp"

#include "platforms/node/binding/flow_network.hpp"
#include "platforms/node/binding/gpu_groups.hpp"
#include "platforms/node/layout/limits.hpp"
#include "topomgr/model/inside_routes.hpp"
#include "topomgr/support/checked.hpp"

#include <algorithm>
#include <map>

namespace topomgr {
namespace {
constexpr int most_ranks_with_devices = 2048;
/// Of a seat and a device. Each rank's unit of flow searches them all.
constexpr std::int64_t most_pairs = 1 << 18;
constexpr std::int64_t most_matching_steps = 1 << 27;

/// Each aim outweighs all that follow it.
constexpr std::int64_t first_aim = std::int64_t{1} << 42;
constexpr std::int64_t second_aim = std::int64_t{1} << 28;
constexpr std::int64_t third_aim = std::int64_t{1} << 20;
constexpr std::int64_t fourth_aim = std::int64_t{1} << 16;
constexpr std::int64_t fifth_aim = std::int64_t{1} << 12;

/// For each core: 0 among the device's own CPUs, 1 elsewhere on its die, and more on other dies.
std::vector<int> distances_from_cores(const NodeLayout& layout, int device) {
    std::vector<int> from_die;
    for (int die = 0; die < std::ssize(layout.dies); ++die) {
        from_die.push_back(1 + 2 * die_distance(layout, die, layout.die_of_device(device, die)));
    }
    const std::vector<int>& near = layout.devices[device].cpus;
    std::vector<int> distances;
    for (const Core& core : layout.cores) {
        const bool is_near = std::binary_search(near.begin(), near.end(), core.cpus.front());
        distances.push_back(is_near ? 0 : from_die[core.die]);
    }
    return distances;
}

/// The mean over the seat's cores in sixteenths, rounded up.
std::int64_t seat_distance(const Binding& seat, const std::vector<int>& distance_of_core) {
    std::int64_t sum = 0;
    for (const int core : seat.cores) {
        sum += distance_of_core[core];
    }
    return (16 * sum + std::ssize(seat.cores) - 1) / std::ssize(seat.cores);
}

/// A vertex for each card, package, NUMA node or cache, joined to another by rising arcs when it is first
/// needed.
class Hubs {
public:
    Hubs(FlowNetwork& network, int ranks, std::int64_t step)
        : network_(network), ranks_(ranks), step_(step) {}

    int toward(int key, int next) { return hub(key, next, true); }
    int fed_by(int key, int previous) { return hub(key, previous, false); }

private:
    int hub(int key, int other, bool outward) {
        const auto [entry, is_new] = hubs_.try_emplace(key);
        int& vertex = entry->second;
        if (is_new) {
            vertex = network_.add_vertices(1);
            network_.add_rising_arcs(outward ? vertex : other, outward ? other : vertex, ranks_, step_);
        }
        return vertex;
    }

    FlowNetwork& network_;
    int ranks_;
    std::int64_t step_;
    std::map<int, int> hubs_;
};

/// For each seat, the column of its used arc, or -1. The arcs lie row by row from `first_arc`.
std::vector<int> chosen_columns(const std::vector<bool>& used, int first_arc, int rows, int columns) {
    std::vector<int> chosen(rows, -1);
    for (int arc = 0; arc < rows * columns; ++arc) {
        if (used[first_arc + arc]) {
            chosen[arc / columns] = arc % columns;
        }
    }
    return chosen;
}

/// Among equally good matchings, prefers the one in which later seats get later devices.
void straighten(std::vector<int>& chosen, const std::vector<std::vector<std::int64_t>>& cost) {
    for (std::size_t a = 0; a < chosen.size(); ++a) {
        for (std::size_t b = a + 1; b < chosen.size() && chosen[a] >= 0; ++b) {
            if (chosen[b] >= 0 && chosen[b] < chosen[a] &&
                cost[a][chosen[b]] + cost[b][chosen[a]] == cost[a][chosen[a]] + cost[b][chosen[b]]) {
                std::swap(chosen[a], chosen[b]);
            }
        }
    }
}

void require_modest_matching(std::int64_t ranks, std::int64_t seats, std::int64_t devices) {
    within_limit(seats * devices, most_pairs, "pairs of a rank's cores and a device on one node");
    within_limit(ranks * seats * devices, most_matching_steps, "ranks x cores x devices on one node");
}

/// Completes a network whose first vertices after the sink are the seats and then the columns, and solves it.
std::vector<int> match(FlowNetwork& network, const std::vector<std::vector<std::int64_t>>& cost, int units) {
    const int rows = static_cast<int>(cost.size());
    const int columns = static_cast<int>(cost.front().size());
    const int first_row = FlowNetwork::sink + 1;
    int last_arc = 0;
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            last_arc = network.add_arc(first_row + row, first_row + rows + column, cost[row][column]);
        }
    }
    std::vector<int> chosen =
        chosen_columns(network.cheapest_flow(units), last_arc + 1 - rows * columns, rows, columns);
    straighten(chosen, cost);
    return chosen;
}
} // namespace

std::vector<Binding> assign_gpus(const NodeLayout& layout, std::vector<Binding> seats, int ranks,
                                 const BindingPolicy& policy) {
    within_limit(ranks, most_ranks_with_devices, "ranks with GPUs on one node");
    const std::vector<GpuGroup> groups = gpu_groups(layout, ranks, policy);
    require_modest_matching(ranks, std::ssize(seats), std::ssize(groups));
    FlowNetwork network;
    const int first_seat = network.add_vertices(static_cast<int>(seats.size()));
    const int first_group = network.add_vertices(static_cast<int>(groups.size()));
    Hubs packages(network, ranks, fourth_aim);
    Hubs memories(network, ranks, fourth_aim);
    Hubs caches(network, ranks, fifth_aim);
    Hubs cards(network, ranks, third_aim);
    for (int seat = 0; seat < std::ssize(seats); ++seat) {
        const int die = layout.cores[seats[seat].cores.front()].die;
        const int package = packages.fed_by(layout.dies[die].package, FlowNetwork::source);
        const int memory =
            memories.fed_by(layout.dies[die].numa * limits::packages + layout.dies[die].package, package);
        const int cache = layout.cores[seats[seat].cores.front()].cache * limits::dies + die;
        network.add_arc(caches.fed_by(cache, memory), first_seat + seat, seat);
    }
    std::vector<std::vector<std::int64_t>> cost(seats.size(), std::vector<std::int64_t>(groups.size()));
    const int most_on_a_group = (ranks - 1) / static_cast<int>(groups.size()) + 1;
    for (int group = 0; group < std::ssize(groups); ++group) {
        const int card = cards.toward(layout.devices[groups[group].front()].card, FlowNetwork::sink);
        for (int load = 0; load < most_on_a_group; ++load) {
            network.add_arc(first_group + group, card, (load + 1 == most_on_a_group ? first_aim : 0) + group);
        }
        for (const int gpu : groups[group]) {
            const std::vector<int> distances = distances_from_cores(layout, gpu);
            for (std::size_t seat = 0; seat < seats.size(); ++seat) {
                cost[seat][group] += seat_distance(seats[seat], distances) * second_aim;
            }
        }
    }
    const std::vector<int> chosen = match(network, cost, ranks);
    std::vector<Binding> bindings;
    for (std::size_t seat = 0; seat < seats.size(); ++seat) {
        if (chosen[seat] >= 0) {
            bindings.emplace_back(std::move(seats[seat])).gpus = groups[chosen[seat]];
        }
    }
    return bindings;
}

void assign_nics(const NodeLayout& layout, const BindingPolicy& policy, std::vector<Binding>& bindings) {
    std::vector<int> nics;
    for (int device = 0; device < std::ssize(layout.devices); ++device) {
        if (layout.devices[device].carries_traffic) {
            nics.push_back(device);
        }
    }
    if (nics.size() <= 1) {
        for (Binding& binding : bindings) {
            binding.nic = nics.empty() ? std::nullopt : std::optional(nics.front());
        }
        return;
    }
    const int ranks =
        within_limit(std::ssize(bindings), most_ranks_with_devices, "ranks with NICs on one node");
    require_modest_matching(ranks, ranks, std::ssize(nics));
    FlowNetwork network;
    const int first_rank = network.add_vertices(ranks);
    const int first_nic = network.add_vertices(static_cast<int>(nics.size()));
    for (int rank = 0; rank < ranks; ++rank) {
        network.add_arc(FlowNetwork::source, first_rank + rank, 0);
    }
    const bool is_even = policy.even_nics.value_or(!bindings.front().gpus.empty());
    Hubs cards(network, ranks, 1);
    std::vector<std::vector<std::int64_t>> cost(ranks);
    for (int column = 0; column < std::ssize(nics); ++column) {
        const int nic = nics[column];
        network.add_rising_arcs(first_nic + column, cards.toward(layout.devices[nic].card, FlowNetwork::sink),
                                is_even ? (ranks - 1) / static_cast<int>(nics.size()) + 1 : ranks,
                                is_even ? first_aim : fifth_aim);
        for (int rank = 0; rank < ranks; ++rank) {
            const int die = layout.cores[bindings[rank].cores.front()].die;
            std::int64_t distance = die_distance(layout, die, layout.die_of_device(nic, die));
            for (const int gpu : bindings[rank].gpus) {
                distance += device_distance(layout, gpu, nic);
            }
            cost[rank].push_back(distance * second_aim);
        }
    }
    const std::vector<int> chosen = match(network, cost, ranks);
    for (int rank = 0; rank < ranks; ++rank) {
        bindings[rank].nic = nics[chosen[rank]];
    }
}
} // namespace topomgr
