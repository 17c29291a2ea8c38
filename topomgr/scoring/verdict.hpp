#pragma once
#include "topomgr/scoring/prediction.hpp"

#include <optional>
#include <string>

namespace topomgr {
/// Whether a new placement is worth the trouble.
struct Verdict {
    bool worthwhile = false;
    /// One sentence.
    std::string reason;
    /// Of the recorded run if there is one, and else of the exchange.
    double saved_seconds = 0;
    /// What no placement can save more than.
    double most_saved_seconds = 0;
    std::optional<double> recorded_seconds = {};
};

/// `least_seconds` is what no placement can beat. `run` is null for traffic that was not recorded.
Verdict judge(const Prediction& before, const Prediction& after, double least_seconds,
              const RecordedRun* run);
} // namespace topomgr
