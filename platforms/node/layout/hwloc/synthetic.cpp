#include "platforms/node/layout/hwloc/synthetic.hpp"

#include "platforms/node/layout/die_links.hpp"
#include "platforms/node/layout/hwloc/synthetic_levels.hpp"
#include "platforms/node/layout/limits.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

namespace topomgr {
namespace {
using Level = SyntheticLevels::Level;

/// Answers for a *thread*, which is a PU's position from the left.
class SyntheticTree {
public:
    explicit SyntheticTree(SyntheticLevels tree) : tree_(std::move(tree)) {}

    [[nodiscard]] int cpu_of(int thread) const { return tree_.cpus[thread]; }
    [[nodiscard]] const std::vector<int>& numa_nodes() const { return tree_.numa_nodes; }

    /// The position of the object of that type around the thread, if there is such a level.
    [[nodiscard]] std::optional<int> object_of(int thread, hwloc_obj_type_t type) const {
        const auto level = std::find_if(tree_.levels.begin(), tree_.levels.end(),
                                        [&](const Level& candidate) { return candidate.type == type; });
        return level != tree_.levels.end() ? std::optional(thread / threads_in(*level)) : std::nullopt;
    }

    /// hwloc sorts each object's children by their lowest CPU.
    [[nodiscard]] std::vector<int> threads_in_logical_order() const {
        std::vector<int> threads(tree_.cpus.size());
        std::iota(threads.begin(), threads.end(), 0);
        for (auto level = tree_.levels.rbegin(); level != tree_.levels.rend(); ++level) {
            const int size = threads_in(*level);
            std::vector<int> lowest;
            for (auto first = tree_.cpus.begin(); first != tree_.cpus.end(); first += size) {
                lowest.push_back(*std::min_element(first, first + size));
            }
            std::stable_sort(threads.begin(), threads.end(),
                             [&](int a, int b) { return lowest[a / size] < lowest[b / size]; });
        }
        return threads;
    }

    /// Of the NUMA nodes that the fewest threads share with this one, the lowest.
    [[nodiscard]] int numa_of(int thread) const {
        std::pair nearest(limits::cpus_of_node + 1, 0);
        for (const Level& level : tree_.levels) {
            const auto first = tree_.numa_nodes.begin() + memories_before(level, thread);
            if (level.memories > 0) {
                nearest =
                    std::min(nearest, {threads_in(level), *std::min_element(first, first + level.memories)});
            }
        }
        return nearest.second;
    }

private:
    [[nodiscard]] int threads_in(const Level& level) const { return tree_.levels.back().width / level.width; }

    /// Before those on the thread's object of that level come the ones to its left, and the ones below it.
    [[nodiscard]] int memories_before(const Level& own, int thread) const {
        const int end = (thread / threads_in(own) + 1) * threads_in(own);
        int count = 0;
        for (const Level& level : tree_.levels) {
            count += level.memories * ((&level > &own ? end : thread) / threads_in(level));
        }
        return count;
    }

    SyntheticLevels tree_;
};

NodeLayout layout_of(const SyntheticTree& tree) {
    NodeLayout layout;
    std::map<int, int> package_at;
    std::map<std::array<int, 3>, int> die_with;
    int last_core = -1;
    for (const int thread : tree.threads_in_logical_order()) {
        const int core = tree.object_of(thread, HWLOC_OBJ_CORE).value_or(thread);
        if (core != std::exchange(last_core, core)) {
            const int position = tree.object_of(thread, HWLOC_OBJ_PACKAGE).value_or(0);
            const Die die{package_at.try_emplace(position, package_at.size()).first->second,
                          tree.numa_of(thread)};
            const auto [entry, is_new] = die_with.try_emplace(
                {die.package, tree.object_of(thread, HWLOC_OBJ_DIE).value_or(0), die.numa},
                layout.dies.size());
            if (is_new) {
                layout.dies.push_back(die);
                within_limit(std::ssize(layout.dies), limits::dies, "dies");
            }
            layout.cores.push_back({entry->second, {}});
        }
        layout.cores.back().cpus.push_back(tree.cpu_of(thread));
    }
    for (Core& core : layout.cores) {
        std::sort(core.cpus.begin(), core.cpus.end());
    }
    layout.packages = static_cast<int>(package_at.size());
    layout.numa_nodes = tree.numa_nodes();
    std::sort(layout.numa_nodes.begin(), layout.numa_nodes.end());
    link_dies(layout, {});
    return layout;
}
} // namespace

NodeLayout synthetic_layout(std::string_view description) {
    NodeLayout layout = in_context("synthetic description " + quoted(description), [&] {
        return layout_of(SyntheticTree(parse_synthetic_levels(description)));
    });
    layout.name = trim(description);
    std::replace_if(
        layout.name.begin(), layout.name.end(), [](unsigned char c) { return c < ' '; }, ' ');
    return layout;
}
} // namespace topomgr
