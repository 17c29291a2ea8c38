#include "mappers/base/sites.hpp"
#include "mappers/grid/grid.hpp"
#include "mappers/map_tasks.hpp"
#include "topomgr/mapper.hpp"
#include "topomgr/traffic/phase.hpp"

#include <algorithm>
#include <numeric>

namespace topomgr {
namespace {
/// So many other slots are at least so far away.
struct Shell {
    std::int64_t distance;
    std::int64_t slots;
};

/// No slot has more than `slots` others within `distance`. Nearest first; the last shell holds all the rest.
using Shells = std::vector<Shell>;

constexpr std::int64_t all_others = INT32_MAX;

/// The most slots that share one key.
template <class Key>
std::int64_t largest_group(const Allocation& allocation, Key key_of) {
    std::vector<std::pair<std::int64_t, int>> keyed(allocation.node_count());
    for (int node = 0; node < allocation.node_count(); ++node) {
        keyed[node] = {key_of(node), allocation.slots_on(node)};
    }
    if (!std::is_sorted(keyed.begin(), keyed.end())) {
        std::sort(keyed.begin(), keyed.end());
    }
    std::int64_t largest = 0;
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < keyed.size(); ++i) {
        sum = keyed[i].second + (i > 0 && keyed[i].first == keyed[i - 1].first ? sum : 0);
        largest = std::max(largest, sum);
    }
    return largest;
}

Shells shells_of(const GridMetric& metric, const Allocation& allocation) {
    const std::size_t axes = metric.axes.size();
    const std::int64_t per_router = largest_group(allocation, [&](int node) {
        std::int64_t router = 0;
        for (std::size_t axis = axes; axis-- > 0;) {
            router = router * metric.axes[axis].extent + metric.coordinates[node * axes + axis];
        }
        return router;
    });
    constexpr int radius = 16;
    std::vector<std::int64_t> routers_at(radius, 0);
    routers_at[0] = 1;
    for (const Axis& axis : metric.axes) {
        for (int distance = radius; distance-- > 1;) {
            for (int step = 1; step <= distance; ++step) {
                const int ways = std::clamp(axis.extent - 2 * step + 1, 0, 2);
                routers_at[distance] += ways * routers_at[distance - step];
            }
        }
    }
    Shells shells;
    std::int64_t within = -1;
    for (int distance = 0; distance < radius; ++distance) {
        shells.push_back({distance, within += per_router * routers_at[distance]});
    }
    shells.push_back({radius, all_others});
    return shells;
}

Shells shells_of(const TreeMetric& metric, const Allocation& allocation) {
    const std::vector<int>& distances = metric.level_distances;
    Shells shells;
    for (std::size_t level = 0; level < distances.size(); ++level) {
        const std::int64_t slots = largest_group(
            allocation, [&](int node) { return metric.groups[node * distances.size() + level]; });
        shells.push_back(
            {level == 0 ? 0
                        : *std::min_element(distances.begin() + std::ptrdiff_t(level) - 1, distances.end()),
             slots - 1});
    }
    shells.push_back({distances.empty() ? 0 : distances.back(), all_others});
    return shells;
}

Shells shells_of(const TableMetric& metric, const Allocation& allocation) {
    int within = INT32_MAX;
    int between = INT32_MAX;
    for (int a = 0; a < metric.class_count; ++a) {
        for (int b = 0; b < metric.class_count; ++b) {
            int& least = a == b ? within : between;
            least = std::min<int>(least, metric.distances[std::size_t(a) * metric.class_count + b]);
        }
    }
    within = std::min(within, between);
    return {{0, largest_group(allocation, [](int node) { return node; }) - 1},
            {within, largest_group(allocation, [&](int node) { return metric.class_of_node[node]; }) - 1},
            {between == INT32_MAX ? within : between, all_others}};
}

/// At best, each task has its heaviest partners in the nearest slots.
long double bound_by_neighbours(const TaskGraph& graph, const Shells& shells) {
    const Adjacency& rows = graph.adjacency();
    std::int64_t free = 0;
    for (const Shell& shell : shells) {
        free = shell.distance == 0 ? shell.slots : free;
    }
    long double both_ends = 0;
    std::vector<std::int64_t> weights;
    for (int task = 0; task < graph.task_count(); ++task) {
        if (rows.offsets[task + 1] - rows.offsets[task] <= free) {
            continue;
        }
        weights.assign(rows.weights.begin() + rows.offsets[task],
                       rows.weights.begin() + rows.offsets[task + 1]);
        auto first = weights.begin();
        for (auto shell = shells.begin(); first != weights.end(); ++shell) {
            const auto last = weights.begin() + std::min(shell->slots, std::ssize(weights));
            std::nth_element(first, last, weights.end(), std::greater<>{});
            both_ends +=
                static_cast<long double>(std::accumulate(first, last, std::int64_t{0})) * shell->distance;
            first = last;
        }
    }
    return both_ends / 2;
}

/// The least weight of grid edges that leave groups of at most `size` tasks. A group crosses as many lines
/// along an axis as its shadow has cells, and the shadows' product is at least size^(axes - 1)
/// (Loomis-Whitney). Each such run ends in a cut edge, unless it ends at the boundary or is a whole ring.
long double least_surface(const TaskGrid& grid, std::int64_t size, bool groups_are_full) {
    const auto tasks = static_cast<long double>(grid.task_of_cell.size());
    const auto axes = static_cast<long double>(grid.axes.size());
    long double product = 1;
    long double uncut = 0;
    for (const GridAxis& axis : grid.axes) {
        product *= std::pow(static_cast<long double>(axis.least_weight), 1 / axes);
        uncut += axis.periodic && axis.extent > size ? 0 : axis.least_weight * tasks / axis.extent;
    }
    const long double per_group =
        axes * product * std::pow(static_cast<long double>(size), 1 - 1 / axes) * (1 - 1e-15L);
    return std::max(0.0L, (groups_are_full ? std::ceil(per_group) : per_group) * tasks / size - uncut);
}

long double bound_by_surfaces(const TaskGrid& grid, const Shells& shells, const Allocation& allocation,
                              bool nested) {
    long double total = 0;
    for (std::size_t shell = 0; shell + 1 < shells.size() && (nested || shell == 0); ++shell) {
        const std::int64_t size = shells[shell].slots + 1;
        // Rounding up holds only if every group has exactly `size` tasks, which is certain for single nodes.
        const bool full = std::ssize(grid.task_of_cell) == allocation.slot_count() &&
                          size * allocation.node_count() == allocation.slot_count();
        total += least_surface(grid, size, full) * (shells[shell + 1].distance - shells[shell].distance);
    }
    return total;
}
} // namespace

double least_bytes_between(const TaskGraph& graph, std::int64_t unit_tasks) {
    long double bound = bound_by_neighbours(graph, {{0, unit_tasks - 1}, {1, all_others}});
    if (const auto grid = unit_tasks > 1 ? recognise_grid(graph) : std::nullopt) {
        bound = std::max(bound, least_surface(*grid, unit_tasks, false));
    }
    return static_cast<double>(graph.is_directed() ? bound : 2 * bound);
}

std::int64_t hop_bytes_lower_bound(const Pattern& pattern, const Allocation& allocation) {
    // A library's pairs depend on the placement, and listing those of a large all-to-all is not cheap.
    constexpr std::int64_t most_listed = 1 << 20;
    const bool has_library = std::ranges::any_of(pattern.phases(), [](const Phase& phase) {
        const auto* call = std::get_if<Collective>(&phase.work);
        return call != nullptr && call->library;
    });
    if (pattern.task_count() > allocation.slot_count() || has_library ||
        (!is_plain(pattern) && pair_count(pattern) > most_listed)) {
        return 0;
    }
    const TaskGraph& graph = pattern.total();
    const Metric metric = allocation.metric();
    const Shells shells =
        std::visit([&](const auto& concrete) { return shells_of(concrete, allocation); }, metric);
    long double bound = bound_by_neighbours(graph, shells);
    if (shells.front().slots > 0 || !std::holds_alternative<GridMetric>(metric)) {
        if (const auto grid = recognise_grid(graph)) {
            bound = std::max(bound, bound_by_surfaces(*grid, shells, allocation,
                                                      !std::holds_alternative<GridMetric>(metric)));
        }
    }
    return bound < 0x1p62L ? static_cast<std::int64_t>(std::ceil(bound)) : std::int64_t{1} << 62;
}
} // namespace topomgr
