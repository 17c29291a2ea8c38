#include "platforms/networks/base/class_metric.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <unordered_map>

namespace topomgr {
namespace {
std::vector<std::uint16_t> tabulate(const NodeClasses& classes, const std::vector<int>& members) {
    const std::size_t count = members.size();
    require_room_in_table(count);
    std::vector<std::uint16_t> table(count * count, static_cast<std::uint16_t>(classes.within));
    for (std::size_t a = 0; a < count; ++a) {
        for (std::size_t b = a + 1; b < count; ++b) {
            table[a * count + b] = table[b * count + a] =
                static_cast<std::uint16_t>(classes.distance(members[a], members[b]));
        }
    }
    return table;
}

/// Up to two classes of each family, and for every class the samples that stand for its family.
struct Samples {
    std::vector<int> classes;
    /// The first is the class's own sample if it has one.
    std::vector<std::pair<int, int>> of_class;

    explicit Samples(const NodeClasses& all) {
        std::unordered_map<int, std::pair<int, int>> of_family;
        for (int id = 0; id < all.count; ++id) {
            const int next = static_cast<int>(classes.size());
            auto& [first, second] =
                of_family.try_emplace(all.family.empty() ? id : all.family[id], next, -1).first->second;
            if (second >= 0) {
                of_class.emplace_back(first, second);
                continue;
            }
            second = first == next ? -1 : next;
            classes.push_back(id);
            of_class.emplace_back(next, next);
        }
    }
};

/// Each sample's cluster of those within `reach`, unless being within reach is not transitive.
std::optional<std::vector<int>> clusters_within(const std::vector<std::uint16_t>& table, std::size_t count,
                                                int reach) {
    std::vector<int> cluster(count);
    for (std::size_t a = 0; a < count; ++a) {
        const std::uint16_t* row = &table[a * count];
        cluster[a] = static_cast<int>(std::find_if(row, row + a, [&](int d) { return d <= reach; }) - row);
        for (std::size_t b = 0; b < a; ++b) {
            if ((row[b] <= reach) != (cluster[a] == cluster[b])) {
                return std::nullopt;
            }
        }
    }
    return cluster;
}

/// Renumbers from 0 in order of appearance, and returns how many there are.
int renumber(std::vector<std::int32_t>& ids) {
    std::unordered_map<std::int32_t, std::int32_t> dense;
    for (std::int32_t& id : ids) {
        id = dense.try_emplace(id, static_cast<std::int32_t>(dense.size())).first->second;
    }
    return static_cast<int>(dense.size());
}

std::optional<TreeMetric> as_hierarchy(const NodeClasses& classes, const Samples& samples,
                                       const std::vector<std::uint16_t>& table) {
    std::vector<char> occurs(*std::ranges::max_element(table) + 1, 0);
    for (const std::uint16_t distance : table) {
        occurs[distance] = 1;
    }
    TreeMetric tree;
    for (int distance = 0; distance < std::ssize(occurs); ++distance) {
        if (occurs[distance] != 0) {
            tree.level_distances.push_back(distance);
        }
    }
    const std::size_t levels = tree.level_distances.size();
    if (std::ssize(tree.level_distances) > limits::axes) {
        return std::nullopt;
    }
    std::vector<std::vector<std::int32_t>> group_of_class(levels);
    for (std::size_t level = 1; level < levels; ++level) {
        const auto cluster = clusters_within(table, samples.classes.size(), tree.level_distances[level - 1]);
        if (!cluster) {
            return std::nullopt;
        }
        for (int id = 0; id < classes.count; ++id) {
            const auto [first, second] = samples.of_class[id];
            group_of_class[level].push_back((*cluster)[first] == (*cluster)[second] ? (*cluster)[first]
                                                                                    : -1 - id);
        }
        renumber(group_of_class[level]);
    }
    tree.groups.reserve(classes.class_of_node.size() * levels);
    for (int node = 0; node < std::ssize(classes.class_of_node); ++node) {
        tree.groups.push_back(node);
        for (std::size_t level = 1; level < levels; ++level) {
            tree.groups.push_back(group_of_class[level][classes.class_of_node[node]]);
        }
    }
    return tree;
}
} // namespace

void require_room_in_table(std::size_t classes) {
    constexpr int most = 1 << 14;
    within_limit(static_cast<std::int64_t>(classes), most, "different switches or routers in one job");
}

Metric compile_classes(NodeClasses classes) {
    if (classes.count == 0) {
        return TreeMetric{{classes.within}, {}};
    }
    const Samples samples(classes);
    std::vector<std::uint16_t> table = tabulate(classes, samples.classes);
    if (auto tree = as_hierarchy(classes, samples, table)) {
        return std::move(*tree);
    }
    if (std::ssize(samples.classes) < classes.count) {
        std::vector<int> all(classes.count);
        std::iota(all.begin(), all.end(), 0);
        table = tabulate(classes, all);
    }
    TableMetric metric{classes.count, std::move(classes.class_of_node), std::move(table), {}};
    int below = classes.count;
    for (std::vector<std::int32_t>& grouping : classes.groupings) {
        if (const int groups = renumber(grouping); groups > 1 && groups < below) {
            metric.groupings.push_back(std::move(grouping));
            below = groups;
        }
    }
    return metric;
}
} // namespace topomgr
