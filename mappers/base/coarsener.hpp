#pragma once
#include "mappers/base/graph.hpp"

namespace topomgr {
/// Merges vertices into clusters. It keeps its buffers, so reuse one for many small graphs.
class Coarsener {
public:
    /// Joins each vertex to the neighbour that it is most tied to, up to `heaviest` per cluster and never
    /// across `walls` (a label per vertex, or empty). Returns the number of clusters.
    int cluster(const Graph& graph, Load heaviest, std::span<const std::int32_t> walls, Random& random,
                Labels& cluster_of);
    /// A cluster takes the strongest of its members' anchors, added up.
    void contract(const Graph& graph, const Labels& cluster_of, int clusters, Graph& coarse);

private:
    Labels order_;
    Labels next_;
    Labels leader_;
    std::vector<Load> held_;
};
} // namespace topomgr
