#pragma once
#include "mappers/base/instance.hpp"
#include "mappers/base/runner.hpp"

namespace topomgr {
/// Partitions the graph among the highest groups of a hierarchy, then each part among that group's own, and
/// so on down. `work`, in sweeps, is shared among the levels by what each adds to the distance. The graph has
/// no anchors.
Labels multisection(const Instance& instance, double work, const Random& random, Runner& runner);
} // namespace topomgr
