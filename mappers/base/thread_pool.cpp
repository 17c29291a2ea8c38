#include "mappers/base/thread_pool.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace topomgr {
struct ThreadPool::Workers {
    tbb::task_arena arena;
};

ThreadPool::ThreadPool(int threads) : workers_(std::make_unique<Workers>()) {
    // oneTBB prints a warning when asked for more threads than there are cores.
    const int cores = tbb::this_task_arena::max_concurrency();
    workers_->arena.initialize(threads == 0 ? cores : std::min(threads, cores));
}

ThreadPool::~ThreadPool() = default;

void ThreadPool::for_each(int count, const std::function<void(int)>& job) {
    workers_->arena.execute([&] { tbb::parallel_for(0, count, job); });
}
} // namespace topomgr
