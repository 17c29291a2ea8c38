#pragma once
#include <cstdint>
#include <vector>

namespace topomgr {
/// A minimum-cost flow problem whose arcs each carry one unit, from vertex `source` to vertex `sink`.
class FlowNetwork {
public:
    static constexpr int source = 0;
    static constexpr int sink = 1;

    /// Returns the first of `count` new vertices.
    int add_vertices(int count);
    /// Returns the arc's number. The cost must not be negative.
    int add_arc(int from, int to, std::int64_t cost);
    /// `count` parallel arcs of costs 0, step, 2 x step, ..., so that the cheapest flow is the most even.
    void add_rising_arcs(int from, int to, int count, std::int64_t step);

    /// Whether each arc is used by the cheapest flow of `units` units, or of as many as there is room for.
    [[nodiscard]] std::vector<bool> cheapest_flow(int units) const;

private:
    struct Arc {
        int from;
        int to;
        std::int64_t cost;
    };
    int vertices_ = 2;
    std::vector<Arc> arcs_;
};
} // namespace topomgr
