#pragma once
#include "topomgr/scoring/prediction.hpp"

#include <string>

namespace topomgr {
/// Whether a new placement is worth the trouble.
struct Verdict {
    bool worthwhile = false;
    /// One sentence.
    std::string reason;
};

/// `least_seconds` is what no placement can beat.
TOPOMGR_API Verdict judge(const Prediction& before, const Prediction& after, double least_seconds);
} // namespace topomgr
