#include "scarce_memory.h"

#include <cstdlib>
#include <new>

namespace {
thread_local long allocations_left = -1;
thread_local bool has_refused = false;
thread_local std::size_t spared_bytes = 0;
} // namespace

void limit_allocations(long count) {
    allocations_left = count;
    has_refused = false;
}

void spare_allocations_of(long bytes) {
    spared_bytes = bytes;
}

int lift_allocation_limit() {
    spared_bytes = 0;
    allocations_left = -1;
    return has_refused ? 1 : 0;
}

void* operator new(std::size_t bytes) {
    const bool is_spared = spared_bytes > 0 && bytes % spared_bytes == 0;
    void* const memory = allocations_left == 0 && !is_spared ? nullptr : std::malloc(bytes);
    if (memory == nullptr) {
        has_refused = true;
        throw std::bad_alloc();
    }
    allocations_left -= allocations_left > 0 ? 1 : 0;
    return memory;
}
