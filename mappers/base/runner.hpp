#pragma once
#include "mappers/base/thread_pool.hpp"
#include "topomgr/mapper.hpp"

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>

namespace topomgr {
/// The threads, the clock and the progress reports of one call to map_tasks().
class Runner {
public:
    explicit Runner(const MapOptions& options);

    /// Runs job(0) to job(count - 1) in any order, perhaps at once. Calls may nest.
    void for_each(int count, const std::function<void(int)>& job);

    /// Starts a phase of so many steps. Call it outside for_each().
    void begin(std::string_view phase, int steps);
    void finish_step() { ++steps_done_; }
    /// Reports progress, and says whether the time limit has passed. Call it about once a millisecond.
    bool out_of_time();
    /// Seconds; infinite without a time limit.
    [[nodiscard]] double time_left() const;

    /// Time is out once this part of the limit has passed. Call it outside for_each().
    void allow(double part) { allowed_part_ = part; }
    /// From the first call on, at least a quarter of the time limit is left. Call it outside for_each().
    void allow_overtime();

private:
    const MapOptions& options_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    double allowed_part_ = 1;
    std::optional<double> overtime_;
    std::optional<ThreadPool> pool_;
    std::mutex reporting_;
    std::string_view phase_;
    int steps_ = 1;
    std::atomic<int> steps_done_ = 0;
    std::atomic<bool> cancelled_ = false;
};
} // namespace topomgr
