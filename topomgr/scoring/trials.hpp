#pragma once
#include "topomgr/export.hpp"
#include "topomgr/time_model.hpp"
#include "topomgr/topo_manager.hpp"

#include <cstdint>
#include <span>
#include <vector>

/// The part of calibration that ping-pongs cannot do: what many messages cost together.
namespace topomgr {
/// Something for a job's ranks to time. Each kind settles one parameter.
struct Trial {
    enum class Kind {
        /// Rank 0 sends `burst_messages` of `bytes` to the rank `distance`.
        burst,
        /// Every rank sends `bytes` to those `distance` above and below it, round a ring.
        swap,
        /// Rank 0 adds two vectors.
        sum,
        alltoall,
        allreduce
    };
    static constexpr int burst_messages = 1000;

    Kind kind;
    std::int64_t bytes;
    int distance = 0;
    double seconds = 0;
};

/// With `seconds` left at 0. The swap is the one that `model` finds slowest.
TOPOMGR_API std::vector<Trial> plan_trials(const TopoManager& job, const TimeModel& model,
                                           std::int64_t largest);
/// Gives each trial's parameter the value with which the model predicts its time, where there is one that
/// does.
TOPOMGR_API TimeModel fit_trials(const TopoManager& job, std::span<const Trial> trials, TimeModel model);
} // namespace topomgr
