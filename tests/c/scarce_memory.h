/* Makes C++ run out of memory on demand, in a program that links this library. */
#ifndef TOPOMGR_TESTS_C_SCARCE_MEMORY_H
#define TOPOMGR_TESTS_C_SCARCE_MEMORY_H
#ifdef __cplusplus
extern "C" {
#endif
/* After so many more allocations, all fail. -1 sets no limit. */
void limit_allocations(long count);
/* Lets multiples of this size through, until the limit is lifted. */
void spare_allocations_of(long bytes);
/* Whether any has failed since. Never under a sanitizer, which brings its own allocator. */
int lift_allocation_limit(void);
#ifdef __cplusplus
}
#endif

/* Every limit up to 64, and then ever fewer. */
static inline long next_allocation_limit(long count) {
    return count + 1 + count / 64 * 8;
}
#endif
