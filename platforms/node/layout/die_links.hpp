#pragma once
#include "topomgr/node_layout.hpp"

#include <cstdint>
#include <map>
#include <utility>

namespace topomgr {
/// The firmware's relative latency from one NUMA node to another, in any unit.
using NumaDistances = std::map<std::pair<std::int64_t, std::int64_t>, double>;

/// Infers the links among dies, which no firmware lists, and says so in the layout's assumptions. Two dies
/// are linked unless a third is clearly nearer to each than they are to one another.
void link_dies(NodeLayout& layout, const NumaDistances& distances);
} // namespace topomgr
