#pragma once
#include "topomgr/export.hpp"

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace topomgr {
/// One coordinate of a network. Length and wrap belong to the machine, never to a job.
struct Axis {
    std::string name;
    int extent = 1;
    bool wraps = false;
};

// Every metric is symmetric, and numbers nodes by their position in the allocation it was compiled for.

/// The sum over axes, the shorter way round those that wrap.
struct TOPOMGR_API GridMetric {
    std::vector<Axis> axes;
    /// One row of axes.size() per node.
    std::vector<std::int32_t> coordinates;

    [[nodiscard]] int operator()(int a, int b) const {
        int total = 0;
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            const int offset = coordinates[a * axes.size() + axis] - coordinates[b * axes.size() + axis];
            const int gap = offset < 0 ? -offset : offset;
            total += axes[axis].wraps && 2 * gap > axes[axis].extent ? axes[axis].extent - gap : gap;
        }
        return total;
    }
};

/// The distance of the highest level at which two nodes are in different groups.
struct TOPOMGR_API TreeMetric {
    /// Lowest level first.
    std::vector<int> level_distances;
    /// One row per node: its group at each level. Level 0 has a group per node, groups nest, and no two
    /// groups of a level share a number.
    std::vector<std::int32_t> groups;

    [[nodiscard]] int operator()(int a, int b) const {
        const std::size_t levels = level_distances.size();
        for (std::size_t level = levels; level-- > 0;) {
            if (groups[a * levels + level] != groups[b * levels + level]) {
                return level_distances[level];
            }
        }
        return 0;
    }
};

/// Distances looked up by class. Nodes of a class (one leaf switch, one router) are interchangeable.
struct TOPOMGR_API TableMetric {
    int class_count = 0;
    std::vector<std::int32_t> class_of_node;
    /// class_count rows of class_count. The diagonal is the distance between two different nodes of a class.
    std::vector<std::uint16_t> distances;
    /// Optional nested groupings of the classes, lowest first, each with an entry per class: chassis, then
    /// dragonfly groups. Mappers cut along them, and otherwise cluster the classes by distance.
    std::vector<std::vector<std::int32_t>> groupings;

    [[nodiscard]] int operator()(int a, int b) const {
        return a == b ? 0 : distances[std::size_t(class_of_node[a]) * class_count + class_of_node[b]];
    }
};

/// Node-to-node distances compiled for one allocation. Visit it once per phase, outside the loop.
using Metric = std::variant<GridMetric, TreeMetric, TableMetric>;
} // namespace topomgr
