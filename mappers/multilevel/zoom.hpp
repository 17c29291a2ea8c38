#pragma once
#include "mappers/base/instance.hpp"
#include "mappers/base/runner.hpp"

namespace topomgr {
/// Whether zoom() takes the instance: the sites form a grid, and the graph is sparse and has no anchors.
bool can_zoom(const Instance& instance);

/// Dual bisection that can change its mind. It starts with a few clusters on a few domains, makes both finer
/// in turn, and anneals each picture, so the overall layout is settled while moves are few and cheap.
/// `sweeps` counts as for the whole graph. The result is rough and over capacity: anneal it next.
Labels zoom(const Instance& instance, double sweeps, bool wrap, Random& random, Runner& runner);
} // namespace topomgr
