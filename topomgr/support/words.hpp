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

/// Equal but for letter case.
inline bool same_word(std::string_view a, std::string_view b) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    return std::ranges::equal(a, b, {}, lower, lower);
}

/// The two parts of "2(x3)" in Slurm's lists of counts. A plain "2" stands for one host.
struct RepeatedCount {
    explicit RepeatedCount(std::string_view item) : count(item) {
        if (const std::size_t open = item.find("(x"); open != item.npos && item.ends_with(')')) {
            count = item.substr(0, open);
            hosts = item.substr(open + 2, item.size() - open - 3);
        }
    }
    std::string_view count;
    std::string_view hosts = "1";
};
} // namespace topomgr
