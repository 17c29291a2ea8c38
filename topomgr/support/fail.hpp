#pragma once
#include "topomgr/error.hpp"

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace topomgr {
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
    throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

/// A user's text as it goes into a message: in quotes, cut short, with control characters spelled out.
/// An object, so that argument-dependent lookup cannot prefer std::quoted.
inline constexpr auto quoted = [](std::string_view text) {
    constexpr std::size_t longest = 80;
    std::string result = "'";
    for (const unsigned char c : text.substr(0, longest)) {
        result += c < ' ' || c == 0x7f ? fmt::format("\\x{:02x}", c) : std::string(1, static_cast<char>(c));
    }
    return result + (text.size() > longest ? "...'" : "'");
};

/// Runs `action`, putting "where: " before the message of any InputError that it throws.
template <class Action>
decltype(auto) in_context(std::string_view where, Action&& action) {
    try {
        return action();
    } catch (const InputError& error) {
        fail("{}: {}", where, error.what());
    }
}
} // namespace topomgr
