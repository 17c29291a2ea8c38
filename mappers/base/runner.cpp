#include "mappers/base/runner.hpp"

#include <limits>

namespace topomgr {
Runner::Runner(const MapOptions& options) : options_(options) {
    if (options.threads != 1) {
        pool_.emplace(options.threads);
    }
}

void Runner::for_each(int count, const std::function<void(int)>& job) {
    if (pool_ && count > 1) {
        pool_->for_each(count, job);
        return;
    }
    for (int index = 0; index < count; ++index) {
        job(index);
    }
}

void Runner::begin(std::string_view phase, int steps) {
    phase_ = phase;
    steps_ = std::max(steps, 1);
    steps_done_ = 0;
    out_of_time();
}

bool Runner::out_of_time() {
    if (options_.progress && !cancelled_) {
        if (const std::unique_lock lock(reporting_, std::try_to_lock); lock) {
            try {
                options_.progress(phase_, std::min(1.0, static_cast<double>(steps_done_) / steps_));
            } catch (...) {
                cancelled_ = true;
                throw;
            }
        }
    }
    return cancelled_ || time_left() <= 0;
}

void Runner::allow_overtime() {
    if (!overtime_) {
        overtime_ = std::max(0.0, options_.time_limit / 4 - time_left());
    }
}

double Runner::time_left() const {
    if (options_.time_limit <= 0) {
        return std::numeric_limits<double>::infinity();
    }
    return allowed_part_ * options_.time_limit + overtime_.value_or(0) -
           std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}
} // namespace topomgr
