#pragma once
#include "mappers/base/random.hpp"
#include "tests/helpers/support.hpp"
#include "topomgr/cost.hpp"
#include "topomgr/mapper.hpp"
#include "topomgr/stencil.hpp"

#include <numeric>

namespace topomgr::test {
inline std::vector<Edge> edges_of(const TaskGraph& graph) {
    const Adjacency& rows = graph.adjacency();
    std::vector<Edge> edges;
    for (int task = 0; task < graph.task_count(); ++task) {
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            if (task < rows.neighbours[arc]) {
                edges.push_back({task, rows.neighbours[arc], rows.weights[arc]});
            }
        }
    }
    return edges;
}

inline TaskGraph shuffled(const TaskGraph& graph) {
    std::vector<int> new_number(graph.task_count());
    std::iota(new_number.begin(), new_number.end(), 0);
    Random(7).shuffle(std::span(new_number));
    std::vector<Edge> edges = edges_of(graph);
    for (Edge& edge : edges) {
        edge = {new_number[edge.from], new_number[edge.to], edge.weight};
    }
    return TaskGraph::from_edges(graph.task_count(), edges);
}

/// Each task sends to three others, mostly close in number; no grid hides in it.
inline TaskGraph irregular(int tasks, std::uint64_t seed = 1) {
    Random random(seed);
    std::vector<Edge> sends;
    for (int send = 0; send < 3 * tasks; ++send) {
        sends.push_back(
            {send / 3, (send / 3 + random.below(1 + random.below(40))) % tasks, 1 + random.below(100)});
    }
    return TaskGraph::from_sends(tasks, sends);
}

inline std::vector<int> slots_of(const Mapping& mapping) {
    return {mapping.slots().begin(), mapping.slots().end()};
}

inline std::int64_t mapped_cost(const TaskGraph& graph, const Allocation& allocation,
                                MapOptions options = {}) {
    options.objective = Objective::hops;
    return hop_cost(graph, allocation, map_tasks(graph, allocation, options)).hop_bytes;
}

inline MapOptions with_effort(Effort effort) {
    MapOptions options;
    options.effort = effort;
    return options;
}

inline MapOptions with_mapper(const std::string& name) {
    MapOptions options;
    options.mapper = name;
    return options;
}
} // namespace topomgr::test
