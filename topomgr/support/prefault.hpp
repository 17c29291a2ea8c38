#pragma once
#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace topomgr {
/// A hint for memory that is about to be filled. Taking a fault for each page costs as much as parsing does.
inline void prefault([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
    constexpr std::size_t largest_page = 1 << 16;
    if (std::align(largest_page, largest_page, start, bytes) != nullptr) {
        madvise(start, bytes / largest_page * largest_page, MADV_POPULATE_WRITE);
    }
#endif
}

template <class T>
void reserve_to_fill(std::vector<T>& items, std::size_t count) {
    items.reserve(count);
    prefault(items.data(), count * sizeof(T));
}
} // namespace topomgr
