#pragma once
#include "topomgr/io/recordings/recording_format.hpp"

#include <algorithm>
#include <atomic>
#include <ctime>
#include <mutex>

namespace topomgr::record {
using Nanoseconds = std::int64_t;
/// By phase.
using PhaseTimes = std::array<std::atomic<Nanoseconds>, recording_format::last_phase + 1>;

inline Nanoseconds now_by(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return Nanoseconds{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

/// It ticks every few milliseconds and costs a fifth of the exact clock. The calls during which it ticks are
/// a fair sample, so their times add up to that of all.
inline Nanoseconds roughly_now() {
    return now_by(CLOCK_MONOTONIC_COARSE);
}

/// Which phase is being recorded, and how long each has lasted. Phase 0 is a pause.
class Phases {
public:
    /// The window starts to run now.
    void limit_to(const recording_format::Window& window) {
        const auto at = [now = now_by(CLOCK_MONOTONIC)](double seconds) {
            constexpr double for_ever = 1e18;
            return now + static_cast<Nanoseconds>(std::min(seconds * 1e9, for_ever));
        };
        // The rough clock lags, and must not miss the first calls.
        from_ = window.from > 0 ? at(window.from) : 0;
        until_ = at(window.until);
    }

    void enter(int phase) {
        const std::lock_guard lock(mutex_);
        const Nanoseconds now = now_by(CLOCK_MONOTONIC);
        lengths_[current_] += within_window(since_, now);
        since_ = now;
        current_ = phase;
    }

    [[nodiscard]] bool is_paused() const { return current_.load(std::memory_order_relaxed) == 0; }
    [[nodiscard]] int at(Nanoseconds time) const {
        return time >= from_ && time < until_ ? current_.load(std::memory_order_relaxed) : 0;
    }
    [[nodiscard]] Nanoseconds within_window(Nanoseconds start, Nanoseconds end) const {
        return std::max<Nanoseconds>(0, std::min(end, until_) - std::max(start, from_));
    }
    /// So far. A signal handler may ask.
    [[nodiscard]] Nanoseconds length_of(int phase) const {
        return lengths_[phase] + (phase == current_ ? within_window(since_, now_by(CLOCK_MONOTONIC)) : 0);
    }

private:
    std::mutex mutex_;
    std::atomic<int> current_ = 0;
    std::atomic<Nanoseconds> since_ = 0;
    Nanoseconds from_ = 0;
    Nanoseconds until_ = 0;
    PhaseTimes lengths_{};
};

inline constinit Phases phases;
} // namespace topomgr::record
