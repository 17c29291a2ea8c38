#pragma once
#include <cstdint>
#include <string_view>

namespace topomgr {
/// How many names expand_hostlist() would give, with the same errors, so that a limit can be checked first.
std::int64_t hostlist_size(std::string_view list);
} // namespace topomgr
