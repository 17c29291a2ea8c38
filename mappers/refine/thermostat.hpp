#pragma once
#include "mappers/base/runner.hpp"
#include "mappers/refine/anneal.hpp"

#include <array>

namespace topomgr {
/// Lowers the temperature sweep by sweep, and turns random bits into the rise that a proposal may cost.
class Thermostat {
public:
    /// `rises` is a sample of what uphill proposals cost; `work` is the proposals in a sweep.
    Thermostat(const Cooling& cooling, const std::vector<float>& rises, std::size_t work, Runner& runner);

    /// Starts the next sweep; false after the last. Under a time limit it skips sweeps, to end cold in time.
    bool next_sweep();
    /// From 0 to 1.
    [[nodiscard]] float progress() const { return static_cast<float>(sweep_) / static_cast<float>(sweeps_); }
    /// Exponentially distributed in the lowest 8 bits.
    [[nodiscard]] float allowance(std::uint64_t bits) const {
        return temperature_ * exponential_[bits & 255];
    }

private:
    Runner& runner_;
    const std::array<float, 256>& exponential_;
    int sweeps_;
    int sweep_ = 0;
    int sweeps_per_check_;
    int unchecked_ = 0;
    double time_at_start_;
    double first_temperature_ = 0;
    double ratio_;
    float temperature_ = 0;
};
} // namespace topomgr
