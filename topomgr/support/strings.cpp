#include "topomgr/support/strings.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"

#include <charconv>
#include <cmath>
#include <limits>

namespace topomgr {
namespace {
template <class Number>
std::optional<Number> convert(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) {
        return std::nullopt;
    }
    return value;
}
} // namespace

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return result;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    return first == std::string_view::npos ? std::string_view{}
                                           : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        pieces.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    pieces.push_back(text);
    return pieces;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
    return convert<std::int64_t>(text);
}

std::optional<double> to_real(std::string_view text) {
    const auto value = convert<double>(text);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> to_whole_number(std::string_view text) {
    if (const auto plain = to_integer(text)) {
        return plain;
    }
    if (!to_real(text)) {
        return std::nullopt;
    }
    // Shifting the digits keeps all 63 bits, where a double would keep 53.
    const std::size_t e = text.find_first_of("eE");
    std::int64_t exponent = e == std::string_view::npos ? 0 : to_integer(text.substr(e + 1)).value_or(0);
    std::string digits(text.substr(0, e));
    if (digits.find_first_of("123456789") == std::string::npos) {
        return 0;
    }
    if (const std::size_t point = digits.find('.'); point != std::string::npos) {
        digits.erase(point, 1);
        exponent -= static_cast<std::int64_t>(digits.size() - point);
    }
    for (; exponent < 0 && digits.back() == '0'; ++exponent) {
        digits.pop_back();
    }
    if (exponent < 0 || exponent > std::numeric_limits<std::int64_t>::digits10) {
        return std::nullopt;
    }
    return to_integer(digits.append(exponent, '0'));
}

std::vector<int> parse_extents(std::string_view text, char separator) {
    const std::string lowered = lower_case(text);
    std::vector<int> extents;
    for (const std::string_view piece : split(lowered, separator)) {
        const auto extent = to_integer(trim(piece));
        if (!extent || *extent < 1 || *extent > limits::ranks) {
            fail("expected sizes from 1 to {} such as 8{}4{}2, found {}", limits::ranks, separator, separator,
                 quoted(text));
        }
        extents.push_back(static_cast<int>(*extent));
    }
    within_limit(std::ssize(extents), limits::axes, "dimensions");
    return extents;
}
} // namespace topomgr
