#pragma once
#include "topomgr/support/fail.hpp"
#include "topomgr/support/spec.hpp"

#include <array>

namespace topomgr {
/// A spec's `bandwidth`, in GB/s for each axis. It may be 0 only where the fallback is.
inline std::vector<double> read_bandwidths(Spec& spec, std::size_t axes, double fallback) {
    return in_context("in GB/s, written without the unit", [&] {
        // More is surely meant as bytes per second.
        constexpr double fastest = 1e6;
        std::vector<double> values = fallback > 0 ? spec.positive_per_axis("bandwidth", axes, fallback)
                                                  : spec.per_axis("bandwidth", axes, fallback);
        for (const double value : values) {
            if (value > fastest) {
                fail("bandwidth is at most {}, found {}", fastest, value);
            }
        }
        return values;
    });
}

/// Whether a spec's `routing` is "adaptive" or its other choice; empty if it has none.
inline std::optional<bool> read_routing(Spec& spec, std::string_view other) {
    const auto choice = spec.choice("routing", std::array<std::string_view, 2>{"adaptive", other});
    return choice ? std::optional(*choice == 0) : std::nullopt;
}
} // namespace topomgr
