#pragma once
#include "mappers/base/instance.hpp"
#include "mappers/base/points.hpp"
#include "mappers/base/runner.hpp"

namespace topomgr {
/// Cuts the points and the sites together, by planes, in up to `tries` ways of pairing and mirroring their
/// axes, and returns the cheapest.
Labels geometric_cuts(const Instance& instance, const Points& points, int tries, Random& random,
                      Runner& runner);
} // namespace topomgr
