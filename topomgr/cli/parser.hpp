#pragma once
#include "topomgr/cli/arguments.hpp"

#include <span>

namespace topomgr::cli {
/// Stores the words that follow a command's name, or throws UsageError. Returns false if they ask for help.
bool parse(const Arguments& arguments, std::span<const std::string> words);
} // namespace topomgr::cli
