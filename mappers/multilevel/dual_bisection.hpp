#pragma once
#include "mappers/base/instance.hpp"
#include "mappers/multilevel/halver.hpp"

namespace topomgr {
/// Halves the graph and the sites together. Sites may end up somewhat over capacity.
Labels dual_bisection(const Instance& instance, const HalvingStyle& style, Random& random, Runner& runner);
} // namespace topomgr
