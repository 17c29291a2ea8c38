#pragma once
#include "topomgr/c/topomgr.h"
#include "topomgr/error.hpp"
#include "topomgr/job.hpp"
#include "topomgr/mapper.hpp"

#include <span>

// What C++ code needs to take and give the C interface's handles and errors.

struct topomgr_job {
    topomgr::TopoManager job;
};

struct topomgr_options {
    topomgr::JobOptions options;
};

namespace topomgr::c {
/// Inside a catch block: makes the exception the thread's last error.
TOPOMGR_API topomgr_status record_current_exception() noexcept;

template <class Call>
topomgr_status guarded(const Call& call) noexcept {
    try {
        call();
        return TOPOMGR_OK;
    } catch (...) {
        return record_current_exception();
    }
}

template <class Value>
Value& required(Value* pointer) {
    if (pointer == nullptr) {
        throw InputError("a handle or pointer that the call needs is null");
    }
    return *pointer;
}

template <class Value>
std::span<Value> array(Value* first, int length) {
    if (length < 0) {
        throw InputError("a length is negative: " + std::to_string(length));
    }
    return {length > 0 ? &required(first) : first, static_cast<std::size_t>(length)};
}

inline JobOptions options_or_environment(const topomgr_options* options) {
    return options != nullptr ? options->options : JobOptions::from_environment();
}

inline MapOptions with_effort(int effort) {
    if (effort < TOPOMGR_EFFORT_FAST || effort > TOPOMGR_EFFORT_STRONG) {
        throw InputError("there is no effort " + std::to_string(effort));
    }
    MapOptions options;
    options.effort = static_cast<Effort>(effort);
    return options;
}

/// Sets `*handle` to a new job from `make`, or to null on failure. It always calls `make`, which may be
/// collective.
template <class Make>
topomgr_status create_job(topomgr_job** handle, const Make& make) noexcept {
    if (handle != nullptr) {
        *handle = nullptr;
    }
    return guarded([&] {
        TopoManager job = make();
        topomgr_job*& result = required(handle);
        result = new topomgr_job{std::move(job)};
    });
}
} // namespace topomgr::c
