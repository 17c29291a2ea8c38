#pragma once
#include "topomgr/export.hpp"

#include <span>
#include <string>

namespace topomgr {
/// Text from which a POSIX shell gets these words, and which is safe to show on a terminal.
TOPOMGR_API std::string shell_words(std::span<const std::string> words);
} // namespace topomgr
