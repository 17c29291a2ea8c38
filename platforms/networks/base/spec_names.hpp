#pragma once
#include "topomgr/support/strings.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace topomgr {
inline constexpr double gigabytes_per_second = 1e9;
inline constexpr double nanoseconds = 1e-9;
/// What a spec's links have unless it says otherwise.
inline constexpr double default_gigabytes_per_second = 5;
inline constexpr double default_nanoseconds = 100;

/// A node that answers to its index.
inline std::optional<int> parse_index(std::string_view name, int count) {
    const auto index = to_integer(name);
    return index && *index >= 0 && *index < count ? std::optional(static_cast<int>(*index)) : std::nullopt;
}

/// A Cray's "412" or "nid00412", in any case.
inline std::optional<int> parse_nid(std::string_view name) {
    return parse_index(lower_case(name.substr(0, 3)) == "nid" ? name.substr(3) : name, INT32_MAX);
}

/// X, Y and Z; Tofu's X, Y, Z, A, B and C for six axes; otherwise from A on, as Blue Gene/Q has it.
inline std::string axis_name(std::size_t axis, std::size_t axes) {
    return std::string(1, axes <= 3 || axes == 6 ? "XYZABC"[axis] : static_cast<char>('A' + axis));
}
} // namespace topomgr
