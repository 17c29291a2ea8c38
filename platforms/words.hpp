#pragma once
#include <algorithm>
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
} // namespace topomgr
