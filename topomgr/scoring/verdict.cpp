#include "topomgr/scoring/verdict.hpp"

#include "topomgr/support/units.hpp"

#include <fmt/ranges.h>

#include <array>
#include <set>

namespace topomgr {
namespace {
/// Less is within the spread of repeated runs on one machine.
constexpr double worthwhile_gain = 0.05;

/// By Limit.
constexpr std::array<const char*, 5> limits{"software's overhead", "latency", "the adapters",
                                            "a link of the network", "the inside of the nodes"};
constexpr std::array<const char*, 5> remedies{
    "fewer and larger messages", "fewer steps in a row, or nodes that are nearer each other",
    "fewer ranks to a node, another adapter, or a grid shape that keeps more traffic inside nodes",
    "nodes under fewer switches, or a grid shape with a smaller cut", "fewer ranks to a node"};
} // namespace

Verdict judge(const Prediction& before, const Prediction& after, double least_seconds) {
    if (before.seconds == 0) {
        return {false, "nothing is sent, so no placement can help"};
    }
    const double gain = 1 - after.seconds / before.seconds;
    const int limit = int(after.limited_by);
    Verdict verdict{gain >= worthwhile_gain, {}};
    if (verdict.worthwhile) {
        verdict.reason =
            fmt::format("the exchange takes {} in place of {}, {:.0f}% less, and is then limited by {}; no "
                        "placement is below {}",
                        with_unit(after.seconds, "s"), with_unit(before.seconds, "s"), 100 * gain,
                        limits[limit], with_unit(least_seconds, "s"));
    } else {
        const bool could_gain = 1 - least_seconds / before.seconds >= worthwhile_gain;
        verdict.reason =
            fmt::format("the exchange takes {} and is limited by {}, and {}; what could help is {}",
                        with_unit(before.seconds, "s"), limits[limit],
                        could_gain ? fmt::format("no placement that was found saves 5% (none is below {})",
                                                 with_unit(least_seconds, "s"))
                                   : "no placement can save 5%",
                        remedies[limit]);
    }
    std::set<std::string> assumed(before.assumed.begin(), before.assumed.end());
    assumed.insert(after.assumed.begin(), after.assumed.end());
    if (!assumed.empty()) {
        verdict.reason +=
            fmt::format(" (this rests on assumed values of {}, which topomgr calibrate measures)",
                        fmt::join(assumed, " and "));
    }
    return verdict;
}
} // namespace topomgr
