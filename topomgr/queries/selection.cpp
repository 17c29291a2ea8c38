#include "topomgr/queries/selection.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/support/plural.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace topomgr {
namespace {
/// Nodes of one island, and the sum of their distances pair by pair.
struct Choice {
    std::vector<int> nodes;
    std::int64_t cost = INT64_MAX;
    bool is_optimal = false;
};

/// Finds the least cost of every number of nodes in every subtree, from the leaves up.
class TreeSearch {
public:
    TreeSearch(const TreeMetric& tree, int nodes, int count) : tree_(&tree), count_(count), order_(nodes) {
        std::iota(order_.begin(), order_.end(), 0);
        for (int level = 1; level < levels(); ++level) {
            std::ranges::stable_sort(order_, {}, [&](int node) { return group(node, level); });
        }
    }

    Choice best() {
        const Subtree root = solve(levels() - 1, 0, static_cast<int>(order_.size()));
        Choice choice{{}, root.cost[count_], true};
        collect(root, count_, choice.nodes);
        return choice;
    }

private:
    struct Subtree {
        /// Into order_.
        int first = 0;
        /// By number of nodes.
        std::vector<std::int64_t> cost{0};
        std::vector<Subtree> children = {};
        /// By child and by number of nodes taken from the children up to it: how many are its own.
        std::vector<std::vector<std::int32_t>> taken = {};
    };

    [[nodiscard]] int levels() const { return static_cast<int>(tree_->level_distances.size()); }
    [[nodiscard]] int group(int node, int level) const {
        return tree_->groups[std::size_t(node) * levels() + level];
    }

    /// The nodes from `first` to `last` share their groups above `level`.
    Subtree solve(int level, int first, int last) {
        const std::int64_t apart = tree_->level_distances[level];
        Subtree subtree{first};
        for (std::int64_t nodes = 1; level == 0 && nodes <= std::min(last - first, count_); ++nodes) {
            subtree.cost.push_back(apart * nodes * (nodes - 1) / 2);
        }
        for (int begin = first, end = first; level > 0 && begin < last; begin = end) {
            while (end < last && group(order_[end], level) == group(order_[begin], level)) {
                ++end;
            }
            const Subtree& child = subtree.children.emplace_back(solve(level - 1, begin, end));
            const auto most = std::min<std::int64_t>(count_, end - first);
            std::vector<std::int64_t> cost(most + 1, INT64_MAX);
            std::vector<std::int32_t>& taken = subtree.taken.emplace_back(most + 1);
            for (int own = 0; own < std::ssize(child.cost); ++own) {
                for (int others = 0; others < std::ssize(subtree.cost) && own + others <= most; ++others) {
                    const std::int64_t sum = subtree.cost[others] + child.cost[own] + apart * own * others;
                    if (sum < cost[own + others]) {
                        cost[own + others] = sum;
                        taken[own + others] = own;
                    }
                }
            }
            subtree.cost = std::move(cost);
        }
        return subtree;
    }

    void collect(const Subtree& subtree, int count, std::vector<int>& nodes) const {
        for (std::size_t child = subtree.children.size(); child-- > 0;) {
            const int own = subtree.taken[child][count];
            collect(subtree.children[child], own, nodes);
            count -= own;
        }
        nodes.insert(nodes.end(), order_.begin() + subtree.first, order_.begin() + subtree.first + count);
    }

    const TreeMetric* tree_;
    int count_;
    std::vector<int> order_;
};

/// A set of nodes, and every node's summed distance to it.
template <class Distance>
class Cluster {
public:
    Cluster(const Distance& distance, int nodes) : distance_(&distance), pull_(nodes, 0), is_in_(nodes, 0) {}

    void toggle(int node) {
        const int sign = (is_in_[node] ^= 1) != 0 ? 1 : -1;
        cost_ += sign * pull_[node];
        for (int other = 0; other < std::ssize(pull_); ++other) {
            pull_[other] += sign * (*distance_)(node, other);
        }
    }
    [[nodiscard]] int nearest_outside() const { return extreme(0, 1); }

    /// Trades the farthest member for the nearest outsider while that helps.
    void tighten() {
        for (std::int64_t before = INT64_MAX; cost_ < before;) {
            before = cost_;
            toggle(extreme(1, -1));
            toggle(nearest_outside());
        }
    }

    void offer_to(Choice& best) const {
        if (cost_ < best.cost) {
            best = {{}, cost_};
            for (int node = 0; node < std::ssize(pull_); ++node) {
                if (is_in_[node] != 0) {
                    best.nodes.push_back(node);
                }
            }
        }
    }

private:
    [[nodiscard]] int extreme(int is_in, int sign) const {
        int best = 0;
        for (int node = 1; node < std::ssize(pull_); ++node) {
            if (is_in_[node] == is_in && (is_in_[best] != is_in || sign * pull_[node] < sign * pull_[best])) {
                best = node;
            }
        }
        return best;
    }

    const Distance* distance_;
    std::vector<std::int64_t> pull_;
    std::vector<int> is_in_;
    std::int64_t cost_ = 0;
};

/// Grows a cluster from as many starts as the work allows. The first `count` nodes compete too.
template <class Distance>
Choice search(const Distance& distance, int nodes, int count) {
    constexpr std::int64_t work = 50'000'000;
    const auto starts = std::clamp<std::int64_t>(work / nodes / count, 1, nodes);
    Choice best;
    for (std::int64_t start = -1; start < starts; ++start) {
        Cluster cluster(distance, nodes);
        for (int size = 0; size < count; ++size) {
            const int seed = static_cast<int>((2 * start + 1) * nodes / (2 * starts));
            cluster.toggle(start < 0 ? size : size == 0 ? seed : cluster.nearest_outside());
        }
        cluster.tighten();
        cluster.offer_to(best);
    }
    best.is_optimal = count == nodes || best.cost == 0;
    return best;
}

Choice search(const TreeMetric& tree, int nodes, int count) {
    checked_multiply(std::ranges::max(tree.level_distances), std::int64_t{count} * count,
                     "the sum of distances");
    return TreeSearch(tree, nodes, count).best();
}
} // namespace

Selection select_compact_nodes(const Allocation& free_nodes, int count) {
    if (count < 1 || count > free_nodes.node_count()) {
        fail("cannot select {} out of {}", counted(count, "node"), free_nodes.node_count());
    }
    const Network& network = free_nodes.network();
    std::map<int, std::vector<int>> islands;
    for (int node = 0; node < free_nodes.node_count(); ++node) {
        islands[network.island_of(free_nodes.nodes()[node])].push_back(node);
    }
    Choice best;
    bool is_optimal = true;
    std::size_t largest = 0;
    for (const auto& entry : islands) {
        const std::vector<int>& members = entry.second;
        largest = std::max(largest, members.size());
        if (std::ssize(members) < count) {
            continue;
        }
        std::vector<NodeId> ids(members.size());
        std::ranges::transform(members, ids.begin(), [&](int node) { return free_nodes.nodes()[node]; });
        Choice choice = std::visit([&](const auto& metric) { return search(metric, int(ids.size()), count); },
                                   network.compile_metric(ids));
        is_optimal &= choice.is_optimal;
        if (choice.cost < best.cost) {
            std::ranges::transform(choice.nodes, choice.nodes.begin(),
                                   [&](int node) { return members[node]; });
            best = std::move(choice);
        }
    }
    if (best.nodes.empty()) {
        fail("cannot select {} nodes with routes between them; the largest island has {}", count, largest);
    }
    std::ranges::sort(best.nodes);
    const double pairs = std::max(count * (count - 1.0) / 2, 1.0);
    return {std::move(best.nodes), static_cast<double>(best.cost) / pairs, is_optimal};
}
} // namespace topomgr
