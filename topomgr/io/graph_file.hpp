#pragma once
#include "topomgr/export.hpp"
#include "topomgr/task_graph.hpp"

#include <filesystem>
#include <string_view>

namespace topomgr {
/// Reads traffic from a file, gzipped or not, or from a folder that holds a recording or profiles.
/// Without a `format` it is told from the content and the file's name; a file that could be two is refused.
TOPOMGR_API TaskGraph read_graph(const std::filesystem::path& path, std::string_view format = {});

} // namespace topomgr
