#pragma once
#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace topomgr {
/// Removes the next word from `text`, with the blanks before it, and returns it. Empty at the end.
inline std::string_view take_word(std::string_view& text) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    const auto* const first = std::find_if_not(text.begin(), text.end(), is_blank);
    const auto* const last = std::find_if(first, text.end(), is_blank);
    text = {last, text.end()};
    return {first, last};
}

/// Equal but for letter case.
inline bool same_word(std::string_view a, std::string_view b) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    return std::ranges::equal(a, b, {}, lower, lower);
}

/// Hexadecimal digits, with or without "0x", if that is all of `text`.
inline std::optional<std::uint64_t> parse_hex(std::string_view text) {
    text.remove_prefix(same_word(text.substr(0, 2), "0x") ? 2 : 0);
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}
} // namespace topomgr
