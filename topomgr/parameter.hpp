#pragma once
#include "topomgr/export.hpp"

#include <limits>
#include <string>

namespace topomgr {
/// A bandwidth without limit.
inline constexpr double unlimited = std::numeric_limits<double>::infinity();

/// One figure of the time model.
struct TOPOMGR_API Parameter {
    std::string name;
    /// Seconds, bytes per second, bytes or a plain number. One without limit is infinite.
    double value = 0;
    /// "published", "measured", "assumed", or "given" by the user.
    std::string origin = "given";
    /// Where the value comes from, in a few words.
    std::string source = {};

    /// "s", "B/s", "B" or "".
    [[nodiscard]] std::string unit() const;
};
} // namespace topomgr
