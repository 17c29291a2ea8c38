#pragma once
#include <functional>
#include <memory>

namespace topomgr {
/// All that the mappers ask of oneTBB. ThreadSanitizer builds put plain threads behind it.
class ThreadPool {
public:
    /// 0 takes every core.
    explicit ThreadPool(int threads);
    ~ThreadPool();

    /// Runs job(0) to job(count - 1) in any order, and passes on an exception of one. Calls may nest.
    void for_each(int count, const std::function<void(int)>& job);

private:
    struct Workers;
    std::unique_ptr<Workers> workers_;
};
} // namespace topomgr
