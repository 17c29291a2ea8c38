#include "topomgr/support/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace topomgr {
std::string with_unit(double value, std::string_view unit) {
    if (std::isinf(value)) {
        return "unlimited";
    }
    constexpr std::array prefixes{"p", "n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
    constexpr int none = 4;
    const int power = value > 0 ? static_cast<int>(std::floor(std::log10(value / 0.9995) / 3)) : 0;
    const int shown = std::clamp(power, -none, static_cast<int>(prefixes.size()) - 1 - none);
    return fmt::format("{:.3g} {}{}", value / std::pow(1000.0, shown), prefixes[shown + none], unit);
}
} // namespace topomgr
