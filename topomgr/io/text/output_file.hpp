#pragma once
#include "topomgr/export.hpp"

#include <filesystem>
#include <string_view>

namespace topomgr {
/// Replaces a file in one step: after any failure it holds either all of `content` or what it held before.
/// A symbolic link is followed and permissions are kept. A device or a pipe is simply written to.
TOPOMGR_API void write_file_atomically(const std::filesystem::path& path, std::string_view content);

/// Throws what write_file_atomically() would for a path that cannot be written at all, and changes nothing.
TOPOMGR_API void require_writable(const std::filesystem::path& path);
} // namespace topomgr
