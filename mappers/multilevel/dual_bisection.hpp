#pragma once
#include "mappers/base/bisector.hpp"
#include "mappers/base/instance.hpp"
#include "mappers/base/runner.hpp"

namespace topomgr {
struct DualBisectionStyle {
    BisectEffort effort;
    /// Whether distances between parts of a torus go round the back.
    bool wrap = false;
    /// The fraction of a part's load by which a cut may miss its balance.
    double slack = 0;
    /// How much edges that leave a part count beside those that its cut severs. Their ends are only roughly
    /// placed, so less than 1 tends to do better.
    float outside_weight = 0.5;
};

/// Halves the graph and the sites together. Each cut knows where the neighbours outside it have gone.
/// Sites may end up somewhat over capacity.
Labels dual_bisection(const Instance& instance, const DualBisectionStyle& style, Random& random,
                      Runner& runner);
} // namespace topomgr
