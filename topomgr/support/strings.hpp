#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
/// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

/// An optional sign and decimal digits, if that is all of `text` and it fits.
std::optional<std::int64_t> to_integer(std::string_view text);
/// As to_integer(), and also whole numbers written like "5.0" or "1.5e6", converted exactly.
std::optional<std::int64_t> to_whole_number(std::string_view text);
/// A finite number, if that is all of `text`.
std::optional<double> to_real(std::string_view text);

/// "4x4x2" as numbers of at least 1, at most limits::axes of them; otherwise an InputError.
std::vector<int> parse_extents(std::string_view text, char separator = 'x');
} // namespace topomgr
