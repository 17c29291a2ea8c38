#include "mappers/refine/anneal.hpp"

#include "mappers/base/members.hpp"
#include "mappers/refine/move_costs.hpp"
#include "mappers/refine/pressures.hpp"
#include "mappers/refine/proposer.hpp"
#include "mappers/refine/thermostat.hpp"

namespace topomgr {
namespace {
constexpr int samples = 256;

/// The vertices worth a proposal: not pinned, with a neighbour, and if `on_border` one at another site.
void find_movable(const Graph& graph, const Labels& site_of, bool on_border, Labels& movable) {
    movable.clear();
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
        int elsewhere = on_border ? 0 : static_cast<int>(graph[vertex].size());
        for (const Arc& arc : on_border ? graph[vertex] : std::span<const Arc>{}) {
            elsewhere |= site_of[arc.to] ^ site_of[vertex];
        }
        if (elsewhere != 0 && !graph.is_pinned(vertex)) {
            movable.push_back(vertex);
        }
    }
}

/// What each vertex's temperature is multiplied by. At one temperature, the heavy parts of a graph would be
/// frozen while the light ones are still molten.
std::vector<float> warmth_of_vertices(const Graph& graph) {
    std::vector<float> warmth(graph.size(), 1e-9F);
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
        for (const Arc& arc : graph[vertex]) {
            warmth[vertex] += arc.weight;
        }
        warmth[vertex] = std::sqrt(warmth[vertex]);
    }
    return warmth;
}

float weight_between(const Graph& graph, int a, int b) {
    float weight = 0;
    for (const Arc& arc : graph[a]) {
        weight = arc.to == b ? arc.weight : weight;
    }
    return weight;
}

/// Calls work(costs) with cached costs where the run is long and the graph dense enough to repay them.
template <class Work>
void with_move_costs(const Instance& instance, const Labels& site_of, double sweeps, double degree_per_block,
                     Work work) {
    const Graph& graph = instance.graph;
    const double degree = static_cast<double>(graph.arcs.size()) / graph.size();
    const double affordable =
        std::min({degree / degree_per_block, sweeps / 2, 262'144.0 / graph.size(), 64.0});
    if (affordable >= 1) {
        if (const Factors factors(instance.sites, static_cast<int>(affordable)); factors.width > 0) {
            run_vectorised([&] {
                CachedCosts costs(graph, factors, site_of);
                work(costs);
            });
            return;
        }
    }
    with_walked_costs(instance, site_of, work);
}

template <class Costs>
void run_swaps(const Instance& instance, const Cooling& cooling, Costs& costs, Labels& site_of, Random random,
               Runner& runner) {
    const Graph& graph = instance.graph;
    const Proposer propose(instance, site_of);
    Members members(graph, instance.sites.count, site_of);
    Labels movable;
    find_movable(graph, site_of, graph.size() > 8 * instance.sites.count, movable);
    const auto change = [&](int vertex, int from, int to) {
        return costs.change(vertex, from, to) + graph.anchor_change(vertex, from, to);
    };
    const auto room = [&](int site) {
        return std::max<Load>(instance.capacities[site] - members.held(site), 0);
    };
    // Each vertex's change assumes that the other stays, which takes their own edge for shortened.
    const auto shared_edge = [&](int a, int b) {
        const float weight = weight_between(graph, a, b);
        return weight == 0 ? 0 : 2 * weight * instance.sites.distance(site_of[a], site_of[b]);
    };

    std::vector<float> rises;
    for (int sample = 0;
         sample < 4 * samples && rises.size() < samples && !movable.empty() && cooling.heat > 0; ++sample) {
        const int vertex = movable[random.below(movable.size())];
        const int from = site_of[vertex];
        const int to = propose(vertex, random.next());
        if (to != from && !members[to].empty()) {
            const int other = members[to][random.below(members[to].size())];
            const float rise =
                costs.change(vertex, from, to) + costs.change(other, to, from) + shared_edge(vertex, other);
            if (rise > 0) {
                rises.push_back(rise);
            }
        }
    }

    for (Thermostat thermostat(cooling, rises, movable.size(), runner); thermostat.next_sweep();) {
        propose.sweep(movable, random, [&](int vertex, int from, int to, std::uint64_t bits) {
            const float allowance = thermostat.allowance(bits) - change(vertex, from, to);
            if (allowance >= 0 && graph.loads[vertex] <= room(to)) {
                members.move(vertex, to);
                costs.moved(vertex, from, to);
                return;
            }
            const Labels& others = members[to];
            if (others.empty()) {
                return;
            }
            const int other = others[((bits >> 40) * others.size()) >> 24];
            const float left = graph.is_hub(other) ? -1 : allowance - change(other, to, from);
            if (left >= 0) {
                const Load inflow = graph.loads[vertex] - graph.loads[other];
                if (inflow <= room(to) && -inflow <= room(from) && left >= shared_edge(vertex, other)) {
                    members.swap(vertex, other);
                    costs.moved(vertex, from, to);
                    costs.moved(other, to, from);
                }
            }
        });
    }
}

template <class Costs>
void run_moves(const Instance& instance, Cooling cooling, Costs& costs, Labels& site_of, Random random,
               Runner& runner) {
    const Graph& graph = instance.graph;
    const Proposer propose(instance, site_of);
    Labels movable;
    find_movable(graph, site_of, true, movable);

    const std::vector<float> warmth = warmth_of_vertices(graph);
    std::vector<float> rises;
    std::vector<float> felt_rises;
    for (int sample = 0; sample < 8 * samples && rises.size() < samples && !movable.empty(); ++sample) {
        const int vertex = movable[random.below(movable.size())];
        const int to = propose(vertex, random.next());
        if (const float rise = to == site_of[vertex] ? 0 : costs.change(vertex, site_of[vertex], to);
            rise > 0) {
            rises.push_back(rise);
            felt_rises.push_back(rise / warmth[vertex]);
        }
    }
    if (rises.empty()) {
        return;
    }

    // Sweeps are cheap where few vertices are on a border, so make more of them.
    const double on_border = static_cast<double>(movable.size()) / graph.size();
    cooling.sweeps *= std::min(3.0, std::pow(on_border, -0.5));
    const bool mostly_inside = on_border < 0.75;
    if (!mostly_inside) {
        find_movable(graph, site_of, false, movable);
    }
    Thermostat thermostat(cooling, felt_rises, movable.size(), runner);
    std::nth_element(rises.begin(), rises.begin() + std::ssize(rises) / 2, rises.end());
    Pressures pressures(instance, site_of, rises[rises.size() / 2], cooling.sweeps);
    for (int sweep = 1; thermostat.next_sweep(); ++sweep) {
        propose.sweep(movable, random, [&](int vertex, int from, int to, std::uint64_t bits) {
            const float rise = costs.change(vertex, from, to) + graph.anchor_change(vertex, from, to);
            if (rise + pressures.change(vertex, from, to) <= warmth[vertex] * thermostat.allowance(bits)) {
                site_of[vertex] = to;
                pressures.moved(vertex, from, to);
                costs.moved(vertex, from, to);
            }
        });
        pressures.adapt(thermostat.progress());
        if (mostly_inside && sweep % 12 == 0) {
            find_movable(graph, site_of, true, movable);
        }
    }
}
} // namespace

void anneal_swaps(const Instance& instance, const Cooling& cooling, Labels& site_of, Random& random,
                  Runner& runner) {
    const Random own(random.next());
    if (cooling.sweeps >= 1 && instance.sites.count > 1) {
        with_move_costs(instance, site_of, cooling.sweeps, 1,
                        [&](auto& costs) { run_swaps(instance, cooling, costs, site_of, own, runner); });
    }
}

void anneal_moves(const Instance& instance, const Cooling& cooling, Labels& site_of, Random& random,
                  Runner& runner) {
    const Random own(random.next());
    if (cooling.sweeps >= 1 && instance.sites.count > 1) {
        with_move_costs(instance, site_of, cooling.sweeps, 2,
                        [&](auto& costs) { run_moves(instance, cooling, costs, site_of, own, runner); });
    }
}
} // namespace topomgr
