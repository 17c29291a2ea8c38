#pragma once
#include "topomgr/network.hpp"

namespace topomgr {
/// Whether hops are the sum of distances along the axes. One node's metric tells, and costs nothing even
/// where that of a whole job is a large table or does not exist.
inline bool is_grid(const Network& network, NodeId any_node) {
    return std::holds_alternative<GridMetric>(network.compile_metric({&any_node, 1}));
}

/// Whether every route turns at the highest axis on which two nodes differ, crossing two links per level.
inline bool is_regular_tree(const Network& network) {
    return network.shape() == NetworkShape::tree;
}

/// Whether the first coordinate is the highest level of the hierarchy. On trees and fabrics it is the lowest.
inline bool is_dragonfly(const Network& network) {
    return network.shape() == NetworkShape::dragonfly;
}
} // namespace topomgr
