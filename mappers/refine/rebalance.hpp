#pragma once
#include "mappers/base/instance.hpp"

namespace topomgr {
/// Brings every site within its capacity, through the cheapest chains of moves from a site that is too full
/// to one with room. It always succeeds with equal loads; lumpy ones can leave an excess.
void rebalance(const Instance& instance, Labels& site_of);
} // namespace topomgr
