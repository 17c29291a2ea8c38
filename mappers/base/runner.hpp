#pragma once
#include "topomgr/mapper.hpp"

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>

namespace topomgr {
/// The threads, the clock and the progress reports of one call to map_tasks(). The only user of oneTBB.
class Runner {
public:
    explicit Runner(const MapOptions& options);
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;
    ~Runner();

    /// Runs job(0) to job(count - 1) in any order, perhaps at once. Calls may nest.
    void for_each(int count, const std::function<void(int)>& job);

    /// Starts a phase of so many steps. Call it outside for_each().
    void begin(std::string_view phase, int steps);
    void finish_step() { ++steps_done_; }
    /// Reports progress, and says whether the time limit has passed. Call it about once a millisecond.
    bool out_of_time();
    /// Seconds; infinite without a time limit.
    [[nodiscard]] double time_left() const;

private:
    struct Pool;
    const MapOptions& options_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::unique_ptr<Pool> pool_;
    std::mutex reporting_;
    std::string_view phase_;
    int steps_ = 1;
    std::atomic<int> steps_done_ = 0;
    std::atomic<bool> cancelled_ = false;
};
} // namespace topomgr
