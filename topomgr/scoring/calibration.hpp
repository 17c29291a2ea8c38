#pragma once
#include "topomgr/export.hpp"
#include "topomgr/time_model.hpp"
#include "topomgr/topo_manager.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace topomgr {
/// Half the round trip of a message between two ranks.
struct PingPong {
    int from = 0;
    int to = 0;
    std::int64_t bytes = 0;
    double seconds = 0;
};

/// What to measure, with `seconds` left at 0: at most `pairs` pairs of ranks whose paths differ in length and
/// in kind, each at sizes from 8 bytes to `largest`.
TOPOMGR_API std::vector<PingPong> plan_ping_pongs(const TopoManager& job, int pairs, std::int64_t largest);

struct Calibration {
    TimeModel model;
    /// What it predicts for each measurement.
    std::vector<double> predicted;
    /// Of |predicted / measured - 1|.
    double median_error = 0;
    double worst_error = 0;
    /// A ping-pong of the largest size whose time the model misses by far; the one that it misses most.
    std::optional<std::size_t> misfit = {};
};

/// Fits latencies to each pair's smallest message, and bandwidths to the slope between its two largest. What
/// the measurements cannot tell, such as the rate of a link that is never the limit, stays as in `start`.
TOPOMGR_API Calibration fit_model(const TopoManager& job, std::span<const PingPong> measurements,
                                  const TimeModel& start);

/// For a network whose links between switches have the rates that several pairs were seen to share. A
/// ping-pong gives a slow link's rate more exactly, but cannot fill a fast one.
TOPOMGR_API TimeModel with_shared_rates(const Network& network, TimeModel model);
} // namespace topomgr
