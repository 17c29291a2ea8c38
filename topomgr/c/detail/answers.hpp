#pragma once
#include "topomgr/c/detail/bridge.hpp"

#include <algorithm>

// How a C call about a job gives its results.
namespace topomgr::c {
template <class Query>
topomgr_status ask(const topomgr_job* handle, const Query& query) {
    return guarded([&] { query(required(handle).job); });
}

/// Cut short if it must be, and with a final 0.
inline void copy_text(std::string_view text, std::span<char> field) {
    field[text.copy(field.data(), field.size() - 1)] = '\0';
}

template <class List, class Value>
void copy_out(const List& list, Value* out) {
    std::copy(list.begin(), list.end(), array(out, static_cast<int>(list.size())).begin());
}

template <class Value, class Query>
topomgr_status ask_for_list(const topomgr_job* handle, Value* out, int capacity, int* count,
                            const Query& query) {
    return ask(handle, [&](const TopoManager& job) {
        const auto list = query(job);
        required(count) = static_cast<int>(list.size());
        if (out != nullptr && capacity < *count) {
            throw InputError("the answer has " + std::to_string(*count) + " entries, but there is room for " +
                             std::to_string(capacity));
        }
        if (out != nullptr) {
            copy_out(list, out);
        }
    });
}
} // namespace topomgr::c
