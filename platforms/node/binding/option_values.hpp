#pragma once
#include <string_view>

/// The texts of node options as values. `name` is the option's, for the message.
namespace topomgr {
bool parse_switch(std::string_view name, std::string_view text);
/// A whole number of at least `low`, or `fallback` for an empty text.
int parse_count(std::string_view name, std::string_view text, int low, int fallback);
} // namespace topomgr
