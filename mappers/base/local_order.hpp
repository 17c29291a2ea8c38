#pragma once
#include "mappers/base/graph.hpp"

namespace topomgr {
/// Whether the graph is too large for the caches, and numbered so that neighbours lie far apart in memory.
bool is_scattered(const Graph& graph);

/// Numbers vertices in small breadth-first balls, one next to the other, so that neighbours lie close.
class LocalOrder {
public:
    explicit LocalOrder(const Graph& graph);

    [[nodiscard]] Graph apply(const Graph& graph) const;
    /// The new numbers of these vertices.
    [[nodiscard]] Labels rename(const Labels& vertices) const { return gather(new_of_old_, vertices); }
    /// A value per vertex, reordered.
    template <class T>
    [[nodiscard]] std::vector<T> to_new(const std::vector<T>& values) const {
        return gather(values, old_of_new_);
    }
    [[nodiscard]] Labels to_old(const Labels& values) const { return gather(values, new_of_old_); }

private:
    Labels old_of_new_;
    Labels new_of_old_;
};
} // namespace topomgr
