#pragma once
#include "mappers/base/random.hpp"

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace topomgr {
using Load = std::int64_t;
/// A site, a cluster or a side for every vertex.
using Labels = std::vector<std::int32_t>;

/// 0 to count - 1.
Labels count_up(int count);

/// The greatest common divisor: the largest block that fits each of them evenly.
Load common_unit(std::span<const Load> loads);

/// values[i] for each i of `indices`.
template <class T>
std::vector<T> gather(const std::vector<T>& values, const Labels& indices) {
    std::vector<T> result;
    result.reserve(indices.size());
    for (const int index : indices) {
        result.push_back(values[index]);
    }
    return result;
}

/// The search weighs in floats, which keeps an arc in 8 bytes. Candidates are compared in exact integers.
struct Arc {
    std::int32_t to;
    float weight;
};

/// What a vertex pays for being anywhere but at `site`.
struct Anchor {
    static constexpr float pinned = std::numeric_limits<float>::infinity();
    std::int32_t site = -1;
    float cost = 0;
};

/// The mappers' working graph: tasks, or clusters of them. Symmetric, with arcs in any order.
struct Graph {
    std::vector<std::int32_t> first{0};
    std::vector<Arc> arcs;
    std::vector<Load> loads;
    /// Empty, or one per vertex.
    std::vector<Anchor> anchors;

    [[nodiscard]] int size() const { return static_cast<int>(loads.size()); }
    [[nodiscard]] std::span<const Arc> operator[](int vertex) const {
        return {arcs.data() + first[vertex], arcs.data() + first[vertex + 1]};
    }
    [[nodiscard]] Load total_load() const;
    [[nodiscard]] bool is_pinned(int vertex) const {
        return !anchors.empty() && anchors[vertex].cost == Anchor::pinned;
    }
    /// So well connected, like a master among workers, that others must not price its moves for it: that
    /// would take quadratic time.
    [[nodiscard]] bool is_hub(int vertex) const {
        const std::size_t degree = first[vertex + 1] - first[vertex];
        return degree > 128 && degree * loads.size() > 16 * arcs.size();
    }
    /// The change in what the vertex's anchor costs.
    [[nodiscard]] float anchor_change(int vertex, int from, int to) const {
        if (anchors.empty()) {
            return 0;
        }
        const Anchor& anchor = anchors[vertex];
        return from == anchor.site ? anchor.cost : to == anchor.site ? -anchor.cost : 0;
    }
    /// Keeps the memory.
    void clear();
};

/// The subgraph on `vertices`, numbered in that order, without anchors. index_of(v) is v's position among
/// them or negative; for the latter, outside(position, arc) is called with each arc that leaves.
template <class IndexOf, class Outside>
void extract(const Graph& graph, std::span<const std::int32_t> vertices, IndexOf index_of, Outside outside,
             Graph& part) {
    part.clear();
    for (const int vertex : vertices) {
        for (const Arc& arc : graph[vertex]) {
            if (const int index = index_of(arc.to); index >= 0) {
                part.arcs.push_back({index, arc.weight});
            } else {
                outside(part.size(), arc);
            }
        }
        part.first.push_back(static_cast<std::int32_t>(part.arcs.size()));
        part.loads.push_back(graph.loads[vertex]);
    }
}

} // namespace topomgr
