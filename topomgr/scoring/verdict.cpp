#include "topomgr/scoring/verdict.hpp"

#include "topomgr/support/units.hpp"
#include "topomgr/traffic/phase.hpp"

#include <fmt/ranges.h>

#include <algorithm>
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

std::string in_seconds(double seconds) {
    return with_unit(seconds, "s");
}

/// How much shorter a run is if its traffic takes `after` in place of `before`. A model that claims more time
/// than the busiest rank spent in MPI is too slow, or the program overlaps the two; so the gain is then
/// scaled down to that time.
double saved_of(const RecordedRun& run, double before, double after) {
    return (before - after) * std::min(1.0, (run.seconds - run.computing_seconds) / before);
}

std::string why_not(const Verdict& verdict, const Prediction& before, const Prediction& after) {
    const double length = verdict.recorded_seconds.value_or(before.seconds);
    const int limit = int(after.limited_by);
    const std::string best = verdict.most_saved_seconds < worthwhile_gain * length
                                 ? "no placement can save 5%"
                                 : fmt::format("no placement that was found saves 5% (none is below {})",
                                               in_seconds(length - verdict.most_saved_seconds));
    if (!verdict.recorded_seconds) {
        return fmt::format("the exchange takes {} and is limited by {}, and {}; what could help is {}",
                           in_seconds(length), limits[limit], best, remedies[limit]);
    }
    const bool is_minor = before.seconds < worthwhile_gain * length;
    return fmt::format("this saves {} of the recorded run's {}, and {}, since {}; what could help is {}",
                       in_seconds(verdict.saved_seconds), in_seconds(length), best,
                       is_minor ? fmt::format("all its traffic takes only {}", in_seconds(before.seconds))
                                : fmt::format("its traffic is limited by {}", limits[limit]),
                       is_minor ? "quicker computing, or less waiting for the slowest rank"
                                : remedies[limit]);
}

std::string why(const Verdict& verdict, const Prediction& before, const Prediction& after) {
    const double length = verdict.recorded_seconds.value_or(before.seconds);
    const double percent = 100 * verdict.saved_seconds / length;
    return fmt::format(
        "{} then limited by {}; no placement is below {}",
        verdict.recorded_seconds
            ? fmt::format("this saves {} of the recorded run's {}, or {:.0f}%, and its traffic is",
                          in_seconds(verdict.saved_seconds), in_seconds(length), percent)
            : fmt::format("the exchange takes {} in place of {}, {:.0f}% less, and is",
                          in_seconds(after.seconds), in_seconds(length), percent),
        limits[int(after.limited_by)], in_seconds(length - verdict.most_saved_seconds));
}
} // namespace

Verdict judge(const Prediction& before, const Prediction& after, double least_seconds,
              const RecordedRun* run) {
    Verdict verdict{false, "nothing is sent, so no placement can help"};
    verdict.recorded_seconds = run != nullptr ? std::optional(run->seconds) : std::nullopt;
    if (before.seconds == 0) {
        return verdict;
    }
    const RecordedRun whole = run != nullptr ? *run : RecordedRun{before.seconds, 0};
    verdict.saved_seconds = saved_of(whole, before.seconds, after.seconds);
    verdict.most_saved_seconds = saved_of(whole, before.seconds, least_seconds);
    verdict.worthwhile =
        verdict.saved_seconds > 0 && verdict.saved_seconds >= worthwhile_gain * whole.seconds;
    verdict.reason = (verdict.worthwhile ? why : why_not)(verdict, before, after);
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
