#pragma once
#include "topomgr/metric.hpp"

#include <functional>
#include <vector>

namespace topomgr {
/// A job's nodes, gathered into classes whose members are interchangeable.
struct NodeClasses {
    std::vector<std::int32_t> class_of_node;
    int count = 0;
    /// Between two nodes of one class.
    int within = 0;
    /// Between two different classes.
    std::function<int(int, int)> distance;
    /// Optional, per class. Swapping two classes of one family changes no distance, so that two of each
    /// family are enough to show whether there is a hierarchy.
    std::vector<std::int32_t> family;
    /// As in TableMetric, with any numbers. Those that do not divide these classes further are dropped.
    std::vector<std::vector<std::int32_t>> groupings;
};

/// Throws InputError if a TableMetric of so many classes would be too large.
void require_room_in_table(std::size_t classes);

/// A TreeMetric if the distances form a hierarchy, or else a TableMetric.
Metric compile_classes(NodeClasses classes);
} // namespace topomgr
