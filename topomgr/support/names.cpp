#include "topomgr/support/names.hpp"

#include "topomgr/support/fail.hpp"
#include "topomgr/support/host_names.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <tuple>

namespace topomgr {
namespace {
constexpr std::size_t longest_name = 255;

/// A name that is not would change when the machine is saved.
bool is_utf8(std::string_view text) {
    const auto dump = [&](nlohmann::json::error_handler_t on_error) {
        return nlohmann::json(text).dump(-1, ' ', false, on_error);
    };
    return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; }) ||
           dump(nlohmann::json::error_handler_t::ignore) == dump(nlohmann::json::error_handler_t::replace);
}
} // namespace

bool is_host_name(std::string_view text) {
    return !text.empty() && text.size() <= longest_name && text.front() != '-' &&
           std::ranges::all_of(text, is_host_character);
}

bool has_control_characters(std::string_view text) {
    return std::ranges::any_of(text, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; });
}

void require_plain_name(std::string_view name) {
    if (name.size() > longest_name || has_control_characters(name) || !is_utf8(name)) {
        fail("a name has at most {} bytes of UTF-8 and no line break or control character; found {}",
             longest_name, quoted(name));
    }
}

bool in_natural_order(std::string_view a, std::string_view b) {
    const auto take = [](std::string_view& text) {
        const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
        std::string_view piece = text.substr(0, std::max<std::size_t>(digits, 1));
        text.remove_prefix(piece.size());
        piece.remove_prefix(std::min(piece.find_first_not_of('0'), piece.size()));
        return std::tuple(digits == 0, piece.size(), piece);
    };
    std::string_view left = a;
    std::string_view right = b;
    while (!left.empty() && !right.empty()) {
        if (const auto order = take(left) <=> take(right); order != 0) {
            return order < 0;
        }
    }
    return left.empty() && right.empty() ? a < b : left.empty();
}
} // namespace topomgr
