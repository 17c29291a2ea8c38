#pragma once
#include "topomgr/support/fail.hpp"

#include <cstdint>
#include <span>

namespace topomgr {
/// `what` names the sum in the error that an overflow raises.
inline std::int64_t checked_add(std::int64_t a, std::int64_t b, const char* what) {
    std::int64_t sum = 0;
    if (__builtin_add_overflow(a, b, &sum)) {
        fail("{} would not fit in 63 bits; scale the values down", what);
    }
    return sum;
}

inline std::int64_t checked_multiply(std::int64_t a, std::int64_t b, const char* what) {
    std::int64_t product = 0;
    if (__builtin_mul_overflow(a, b, &product)) {
        fail("{} would not fit in 63 bits; scale the values down", what);
    }
    return product;
}

/// `things` is a plural: "nodes".
inline int within_limit(std::int64_t count, std::int64_t limit, const char* things) {
    if (count > limit) {
        fail("too many {}: the limit is {}", things, limit);
    }
    return static_cast<int>(count);
}

inline int product_within_limit(std::span<const int> factors, std::int64_t limit, const char* things) {
    int product = 1;
    for (const int factor : factors) {
        product = within_limit(std::int64_t{product} * factor, limit, things);
    }
    return product;
}
} // namespace topomgr
