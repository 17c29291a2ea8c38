#include "mappers/base/local_order.hpp"

#include <cstdlib>

namespace topomgr {
bool is_scattered(const Graph& graph) {
    constexpr int samples = 256;
    int arcs = 0;
    int far = 0;
    for (int sample = 0; sample < samples && graph.size() >= 12'000; ++sample) {
        const int vertex = sample * (graph.size() / samples);
        for (const Arc& arc : graph[vertex]) {
            ++arcs;
            far += std::abs(arc.to - vertex) > graph.size() / 8 ? 1 : 0;
        }
    }
    return 3 * std::int64_t{far} > arcs;
}

LocalOrder::LocalOrder(const Graph& graph) : new_of_old_(graph.size(), -1) {
    constexpr std::size_t ball = 1024;
    old_of_new_.reserve(graph.size());
    const auto visit = [&](int vertex) {
        if (new_of_old_[vertex] < 0) {
            new_of_old_[vertex] = static_cast<std::int32_t>(old_of_new_.size());
            old_of_new_.push_back(vertex);
        }
    };
    // Each ball starts beside the earliest numbered vertex that still has an unnumbered neighbour.
    std::size_t border = 0;
    const auto grow = [&](int seed) {
        const std::size_t start = old_of_new_.size();
        visit(seed);
        for (std::size_t head = start; head < old_of_new_.size() && old_of_new_.size() < start + ball;
             ++head) {
            for (const Arc& arc : graph[old_of_new_[head]]) {
                visit(arc.to);
            }
        }
    };
    for (int seed = 0; seed < graph.size(); ++seed) {
        for (grow(seed); border < old_of_new_.size(); ++border) {
            for (const Arc& arc : graph[old_of_new_[border]]) {
                grow(arc.to);
            }
        }
    }
}

Graph LocalOrder::apply(const Graph& graph) const {
    Graph result;
    result.arcs.reserve(graph.arcs.size());
    extract(
        graph, old_of_new_, [&](int vertex) { return new_of_old_[vertex]; }, [](int, const Arc&) {}, result);
    if (!graph.anchors.empty()) {
        result.anchors = to_new(graph.anchors);
    }
    return result;
}
} // namespace topomgr
