#pragma once
#include "platforms/networks/fabric/switch_graph.hpp"

namespace topomgr {
/// Each switch's level above the leaves: as the wiring gives it, or else its distance from the nearest leaf.
std::vector<int> switch_levels(const Wiring& wiring, const SwitchGraph& graph);

struct TreeCoordinates {
    std::vector<Axis> axes;
    std::vector<std::vector<int>> of_host;
};

/// The host within its first leaf, the leaf within its pod,
/// and so on upwards. A pod is what the switches up to some level hold together. There are at least 3 axes.
TreeCoordinates tree_coordinates(const Wiring& wiring, const std::vector<int>& levels);
} // namespace topomgr
