#pragma once
#include "topomgr/c/topomgr.h"
#include "topomgr/error.hpp"
#include "topomgr/job.hpp"
#include "topomgr/mapper.hpp"

#include <map>
#include <memory>
#include <span>

// What the front ends need to take and give the C interface's handles and errors.

/// Exported for the other front ends only.
extern "C" TOPOMGR_API void topomgr_private_set_last_error(const char* message);

namespace topomgr {
class Job;
}

struct topomgr_job {
    topomgr::TopoManager job;
    /// Those that it was made with.
    topomgr::JobOptions options;
    /// Null for a live job or a subset, which pays for one only if it is modelled.
    std::shared_ptr<const topomgr::Job> engine = nullptr;
};

struct topomgr_options {
    topomgr::JobOptions options;
    /// For the traffic and the search, by name.
    std::map<std::string, std::string> others = {};
};

namespace topomgr::c {
/// Inside a catch block: makes the exception the thread's last error.
inline topomgr_status record_current_exception() noexcept {
    const auto record = [](topomgr_status status, const char* message) {
        topomgr_private_set_last_error(message);
        return status;
    };
    try {
        throw;
    } catch (const InputError& error) {
        return record(TOPOMGR_BAD_INPUT, error.what());
    } catch (const std::bad_alloc&) {
        return record(TOPOMGR_NO_MEMORY, "out of memory");
    } catch (const std::exception& error) {
        return record(TOPOMGR_FAILED, error.what());
    } catch (...) {
        return record(TOPOMGR_FAILED, "an unknown exception");
    }
}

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

/// Sets `*handle` to a new copy of what `make` returns, or to null on failure. It always calls `make`, which
/// may be collective.
template <class Handle, class Make>
topomgr_status create(Handle** handle, const Make& make) noexcept {
    if (handle != nullptr) {
        *handle = nullptr;
    }
    return guarded([&] {
        Handle made = make();
        Handle*& result = required(handle);
        result = new Handle(std::move(made));
    });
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
} // namespace topomgr::c
