#pragma once
#include "topomgr/binding.hpp"

#include <vector>

namespace topomgr::inside {
/// A node's slots, grouped so that those in a zone are alike in all their distances.
struct Zones {
    /// Of each place on the node or, for merged zones, of each zone that went into them.
    std::vector<int> zone_of_member;
    /// The cost of a byte between two zones, row by row; symmetric, and 0 within a zone.
    std::vector<double> distances;
    /// The cost of a byte that leaves the node from each zone.
    std::vector<double> exit_costs;
    std::vector<int> packages;

    [[nodiscard]] int count() const { return static_cast<int>(exit_costs.size()); }
    [[nodiscard]] double distance(int a, int b) const { return distances[a * exit_costs.size() + b]; }
};

/// Where ranks have GPUs, traffic is taken to start and end in them.
Zones zones_of(const BoundNode& node);

/// One zone for each package, with mean costs.
Zones merged_by_package(const Zones& zones);
} // namespace topomgr::inside
