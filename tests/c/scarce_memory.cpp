#include "scarce_memory.h"

#include <cstdlib>
#include <new>

namespace {
thread_local long allocations_left = -1;
thread_local bool has_refused = false;
} // namespace

void limit_allocations(long count) {
    allocations_left = count;
    has_refused = false;
}

int lift_allocation_limit() {
    allocations_left = -1;
    return has_refused ? 1 : 0;
}

void* operator new(std::size_t bytes) {
    void* const memory = allocations_left == 0 ? nullptr : std::malloc(bytes);
    if (memory == nullptr) {
        has_refused = true;
        throw std::bad_alloc();
    }
    allocations_left -= allocations_left > 0 ? 1 : 0;
    return memory;
}
