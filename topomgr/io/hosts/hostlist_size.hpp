#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

namespace topomgr {
/// How many names expand_hostlist() would give, with the same errors, so that a limit can be checked first.
std::int64_t hostlist_size(std::string_view list);
/// The words between the commas and blanks that are outside brackets.
std::vector<std::string_view> split_hostlist(std::string_view list);
} // namespace topomgr
