#pragma once
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace topomgr {
/// Hexadecimal digits with or without "0x", if that is all of `text` and it fits.
template <class Word = std::uint32_t>
std::optional<Word> to_hexadecimal(std::string_view text) {
    text.remove_prefix(text.starts_with("0x") || text.starts_with("0X") ? 2 : 0);
    Word value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}
} // namespace topomgr
