#pragma once
#include "topomgr/scoring/path.hpp"
#include "topomgr/timing.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace topomgr {
struct MessageTime {
    /// overhead + latency + transfer.
    double seconds = 0;
    /// Software's part.
    double overhead = 0;
    /// The sum over the steps.
    double latency = 0;
    /// The size over `bandwidth`.
    double transfer = 0;
    /// Payload bytes per second through the narrowest place; infinite if nothing limits it.
    double bandwidth = 0;
    /// That place's index among the path's steps; -1 if it is no step.
    int limiting_step = -1;
};

/// One message along a path that is otherwise idle.
TOPOMGR_API MessageTime predict_message(const Path& path, std::int64_t bytes, const TimeModel& model);

/// The link, network interface or die link that is busy for longest.
struct Bottleneck {
    /// With the payload bandwidth and the latency that the model gives it.
    Step step;
    std::int64_t bytes = 0;
    /// bytes over bandwidth. Where this is far below the phase's time, latency or a node's copying limits it.
    double busy_seconds = 0;
    /// The messages that cross it, between tasks, largest first.
    std::vector<Edge> messages;
};

struct Prediction {
    double seconds = 0;
    /// One per phase, its repeats included.
    std::vector<double> phase_seconds;
    /// The index of the longest phase.
    int slowest_phase = 0;
    /// Of one repeat of that phase; empty if it crosses nothing of limited bandwidth.
    std::optional<Bottleneck> bottleneck;
};

/// As predict_seconds(), with what limits the exchange.
TOPOMGR_API Prediction predict_exchange(const Pattern& pattern, const Allocation& allocation,
                                        const Mapping& mapping, const TimeModel& model);
} // namespace topomgr
