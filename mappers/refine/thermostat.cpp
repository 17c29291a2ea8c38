#include "mappers/refine/thermostat.hpp"

#include <algorithm>
#include <cmath>

namespace topomgr {
namespace {
const std::array<float, 256>& exponential_quantiles() {
    static const auto table = [] {
        std::array<float, 256> quantiles{};
        for (std::size_t i = 0; i < quantiles.size(); ++i) {
            quantiles[i] = static_cast<float>(-std::log((static_cast<double>(i) + 0.5) / quantiles.size()));
        }
        return quantiles;
    }();
    return table;
}

/// The temperature at which `share` of these rises would be taken.
double temperature_for(const std::vector<float>& rises, double share) {
    const auto [least, most] = std::minmax_element(rises.begin(), rises.end());
    double low = std::max(*least / 16.0, 1e-30);
    double high = *most * 16.0;
    while (high > 1.05 * low) {
        const double middle = std::sqrt(low * high);
        float taken = 0;
        for (const float rise : rises) {
            // (1 - x/16)^16 stands in for exp(-x).
            float chance = std::max(0.0F, 1 - rise * static_cast<float>(1 / (16 * middle)));
            for (int squaring = 0; squaring < 4; ++squaring) {
                chance *= chance;
            }
            taken += chance;
        }
        (taken < share * static_cast<double>(rises.size()) ? low : high) = middle;
    }
    return low;
}
} // namespace

Thermostat::Thermostat(const Cooling& cooling, const std::vector<float>& rises, std::size_t work,
                       Runner& runner)
    : runner_(runner), exponential_(exponential_quantiles()),
      sweeps_(static_cast<int>(std::clamp(cooling.sweeps, 1.0, 1e9))),
      sweeps_per_check_(static_cast<int>(1 + 30'000 / (work + 1))), time_at_start_(runner.time_left()),
      ratio_(cooling.ratio) {
    if (cooling.heat > 0 && !rises.empty()) {
        first_temperature_ = temperature_for(rises, cooling.heat);
    }
    temperature_ = static_cast<float>(first_temperature_);
}

bool Thermostat::next_sweep() {
    if (++unchecked_ >= sweeps_per_check_) {
        unchecked_ = 0;
        if (runner_.out_of_time()) {
            return false;
        }
        if (std::isfinite(time_at_start_)) {
            const double spent = 1 - runner_.time_left() / time_at_start_;
            sweep_ = std::max(sweep_, static_cast<int>(std::min(1.0, 2 * spent) * (sweeps_ - 1)));
        }
    }
    const double done = static_cast<double>(sweep_++) / sweeps_;
    // The last few sweeps fall to zero, to end in a local minimum.
    const double quench = std::min(1.0, 20 * (1 - static_cast<double>(sweep_) / sweeps_));
    temperature_ = static_cast<float>(first_temperature_ * std::pow(ratio_, done) * quench);
    return sweep_ <= sweeps_;
}
} // namespace topomgr
