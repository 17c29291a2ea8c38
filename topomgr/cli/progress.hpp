#pragma once
#include <functional>
#include <string_view>

namespace topomgr::cli {
/// Shows one line on standard error once a second has passed, and erases it when the last copy is destroyed.
/// Empty unless standard error is a terminal.
std::function<void(std::string_view phase, double done)> terminal_progress();
} // namespace topomgr::cli
