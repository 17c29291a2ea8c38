#include "topomgr/scoring/group_hops.hpp"

#include "topomgr/support/checked.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <vector>

namespace topomgr {
namespace {
using Nodes = std::span<const std::int32_t>;
/// Each key, and how many members have it.
using Counts = std::vector<std::pair<int, std::int64_t>>;

template <class KeyOf>
Counts count_by(Nodes nodes, const KeyOf& key_of) {
    std::vector<int> keys(nodes.size());
    std::ranges::transform(nodes, keys.begin(), key_of);
    std::ranges::sort(keys);
    Counts counts;
    for (const int key : keys) {
        ++(counts.empty() || counts.back().first != key ? counts.emplace_back(key, 0) : counts.back()).second;
    }
    return counts;
}

/// The ordered pairs with the same key, a member with itself included.
std::int64_t pairs_within(const Counts& counts) {
    std::int64_t pairs = 0;
    for (const auto& [key, count] : counts) {
        pairs += count * count;
    }
    return pairs;
}

void add_hops(std::int64_t pairs, int distance, std::int64_t& sum) {
    sum = checked_add(sum, checked_multiply(pairs, distance, "hop-bytes"), "hop-bytes");
}

std::int64_t hops_among(const GridMetric& metric, Nodes nodes) {
    std::int64_t sum = 0;
    for (std::size_t axis = 0; axis < metric.axes.size(); ++axis) {
        const Axis& along = metric.axes[axis];
        const Counts counts =
            count_by(nodes, [&](int node) { return metric.coordinates[node * metric.axes.size() + axis]; });
        for (const auto& [a, at_a] : counts) {
            for (const auto& [b, at_b] : counts) {
                const int gap = std::abs(a - b);
                add_hops(at_a * at_b, along.wraps ? std::min(gap, along.extent - gap) : gap, sum);
            }
        }
    }
    return sum;
}

std::int64_t hops_among(const TreeMetric& metric, Nodes nodes) {
    const std::size_t levels = metric.level_distances.size();
    std::int64_t sum = 0;
    std::int64_t together_above = std::ssize(nodes) * std::ssize(nodes);
    for (std::size_t level = levels; level-- > 0;) {
        const std::int64_t together =
            pairs_within(count_by(nodes, [&](int node) { return metric.groups[node * levels + level]; }));
        add_hops(together_above - together, metric.level_distances[level], sum);
        together_above = together;
    }
    return sum;
}

std::int64_t hops_among(const TableMetric& metric, Nodes nodes) {
    const auto distance = [&](int a, int b) {
        return metric.distances[std::size_t(a) * metric.class_count + b];
    };
    const Counts classes = count_by(nodes, [&](int node) { return metric.class_of_node[node]; });
    std::int64_t sum = 0;
    for (const auto& [a, in_a] : classes) {
        for (const auto& [b, in_b] : classes) {
            add_hops(in_a * in_b, distance(a, b), sum);
        }
    }
    for (const auto& [node, count] : count_by(nodes, std::identity())) {
        add_hops(-count * count, distance(metric.class_of_node[node], metric.class_of_node[node]), sum);
    }
    return sum;
}
} // namespace

GroupHops group_hops(const Metric& metric, Nodes nodes) {
    return {std::visit([&](const auto& concrete) { return hops_among(concrete, nodes); }, metric),
            std::ssize(nodes) * std::ssize(nodes) - pairs_within(count_by(nodes, std::identity()))};
}
} // namespace topomgr
