// ThreadPool for ThreadSanitizer, which cannot see how an uninstrumented oneTBB synchronises.
#include "mappers/base/thread_pool.hpp"

#include <algorithm>
#include <future>
#include <vector>

namespace topomgr {
struct ThreadPool::Workers {
    int count;
};

ThreadPool::ThreadPool(int threads) : workers_(new Workers{threads == 0 ? 4 : threads}) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::for_each(int count, const std::function<void(int)>& job) {
    // Fixed shares, so that no counter orders one job before another and hides a race between them.
    const int threads = std::min(count, workers_->count);
    std::vector<std::future<void>> shares;
    for (int first = 0; first < threads; ++first) {
        shares.push_back(std::async(std::launch::async, [&, first] {
            for (int index = first; index < count; index += threads) {
                job(index);
            }
        }));
    }
    for (std::future<void>& share : shares) {
        share.get();
    }
}
} // namespace topomgr
