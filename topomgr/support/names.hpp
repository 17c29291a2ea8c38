#pragma once
#include "topomgr/export.hpp"

#include <string>
#include <string_view>

namespace topomgr {
/// Whether a host list would read the text as exactly this one name.
bool is_host_name(std::string_view text);

/// Throws InputError unless the name of a switch, adapter or the like is short and safe to print on one line.
void require_plain_name(std::string_view name);
bool has_control_characters(std::string_view text);

/// Orders "n9" before "n10".
TOPOMGR_API bool in_natural_order(const std::string& a, const std::string& b);
} // namespace topomgr
