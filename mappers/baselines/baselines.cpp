#include "mappers/baselines/baselines.hpp"

#include "mappers/base/domains.hpp"
#include "mappers/base/gain_heap.hpp"
#include "mappers/geometry/hilbert.hpp"
#include "topomgr/support/buckets.hpp"

#include <algorithm>

namespace topomgr {
namespace {

/// Deals the tasks into the slots, both in order: one each, or equal shares of the load.
Labels deal(const Problem& problem, const Labels& tasks, const Labels& slots) {
    const auto total =
        static_cast<long double>(std::max<Load>({problem.graph.total_load(), std::ssize(slots), 1}));
    Labels slot_of(tasks.size());
    Load before = 0;
    for (const int task : tasks) {
        slot_of[task] =
            slots[std::min(static_cast<std::size_t>(before * static_cast<long double>(slots.size()) / total),
                           slots.size() - 1)];
        before += problem.graph.loads[task];
    }
    return slot_of;
}

Labels slots_by_site(const Problem& problem, const Labels& sites) {
    const Room& room = problem.room;
    const Buckets nodes_of(room.sites.site_of_used, room.sites.count);
    Labels slots;
    for (const int site : sites) {
        for (const int index : nodes_of[site]) {
            room.append_slots(index, slots);
        }
    }
    return slots;
}

Labels block(const Problem& problem) {
    return deal(problem, count_up(problem.graph.size()), count_up(problem.slot_limit));
}

Labels round_robin(const Problem& problem) {
    const Allocation& allocation = problem.room.allocation;
    Labels slots = count_up(problem.slot_limit);
    std::stable_sort(slots.begin(), slots.end(),
                     [&](int a, int b) { return allocation.place_of(a) < allocation.place_of(b); });
    Labels slot_of(problem.graph.size());
    for (std::size_t task = 0; task < slot_of.size(); ++task) {
        slot_of[task] = slots[task % slots.size()];
    }
    return slot_of;
}

Labels at_random(const Problem& problem) {
    Random random(problem.options.seed);
    Labels tasks = count_up(problem.graph.size());
    Labels slots = count_up(problem.slot_limit);
    random.shuffle(std::span(tasks));
    random.shuffle(std::span(slots));
    return deal(problem, tasks, slots);
}

/// Nodes along the curve, and tasks too if they have coordinates. A tree's own order is its curve.
Labels hilbert(const Problem& problem) {
    const Sites& sites = problem.room.sites;
    Points positions(sites.grid.axes.size());
    for (int axis = 0; axis < std::ssize(positions); ++axis) {
        for (int site = 0; site < sites.count; ++site) {
            positions[axis].push_back(sites.grid.coordinate(site, axis));
        }
    }
    const Points points = problem.points();
    return deal(problem, points.empty() ? count_up(problem.graph.size()) : hilbert_order(points),
                slots_by_site(problem, positions.empty() ? count_up(sites.count) : hilbert_order(positions)));
}

/// Breadth first from a task of least degree, fewest neighbours first, then backwards.
Labels reverse_cuthill_mckee(const Problem& problem) {
    const Graph& graph = problem.graph;
    const auto by_degree = [&](int a, int b) {
        return std::pair(graph[a].size(), a) < std::pair(graph[b].size(), b);
    };
    Labels seeds = count_up(graph.size());
    std::sort(seeds.begin(), seeds.end(), by_degree);
    std::vector<char> seen(graph.size(), 0);
    Labels order;
    const auto visit = [&](int task) {
        if (std::exchange(seen[task], 1) == 0) {
            order.push_back(task);
        }
    };
    std::size_t head = 0;
    for (const int seed : seeds) {
        for (visit(seed); head < order.size(); ++head) {
            const std::ptrdiff_t known = std::ssize(order);
            for (const Arc& arc : graph[order[head]]) {
                visit(arc.to);
            }
            std::sort(order.begin() + known, order.end(), by_degree);
        }
    }
    std::reverse(order.begin(), order.end());
    Random random(1);
    return deal(problem, order,
                slots_by_site(problem, Domains(problem.room.sites, problem.room.capacities, random).order()));
}

/// The task most tied to those placed goes next, to the cheapest site with room at or near theirs.
Labels greedy(const Problem& problem) {
    const Graph& graph = problem.graph;
    const Sites& sites = problem.room.sites;
    std::vector<Load> room = problem.room.capacities;
    std::vector<float> ties(graph.size(), 0);
    Labels site_of(graph.size(), -1);
    GainHeap waiting;
    waiting.reset(graph.size());
    for (int task = graph.size(); task-- > 0;) {
        waiting.set(task, 0);
    }
    Labels choices;
    for (int first_free = 0; !waiting.empty();) {
        const int task = waiting.top();
        waiting.pop();
        while (first_free + 1 < sites.count && room[first_free] <= 0) {
            ++first_free;
        }
        choices.clear();
        for (const Arc& arc : graph[task]) {
            if (site_of[arc.to] < 0) {
                waiting.set(arc.to, ties[arc.to] += arc.weight);
            } else if (choices.size() < 256) {
                choices.push_back(site_of[arc.to]);
                choices.insert(choices.end(), sites.near[site_of[arc.to]].begin(),
                               sites.near[site_of[arc.to]].end());
            }
        }
        std::erase_if(choices, [&](int site) { return room[site] < graph.loads[task]; });
        choices.push_back(first_free);
        std::pair<float, int> best{INFINITY, first_free};
        for (const int site : choices) {
            float cost = 0;
            for (const Arc& arc : graph[task]) {
                cost += site_of[arc.to] < 0 ? 0 : arc.weight * sites.distance(site, site_of[arc.to]);
            }
            best = std::min(best, {cost, site});
        }
        site_of[task] = best.second;
        room[best.second] -= graph.loads[task];
    }
    return problem.slots_for(site_of);
}
} // namespace

std::span<const Baseline> baselines() {
    static constexpr auto table = std::to_array<Baseline>({{"block", block},
                                                           {"round-robin", round_robin},
                                                           {"random", at_random},
                                                           {"hilbert", hilbert},
                                                           {"greedy", greedy},
                                                           {"rcm", reverse_cuthill_mckee}});
    return table;
}
} // namespace topomgr
