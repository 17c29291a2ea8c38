#pragma once
#include "topomgr/io/graph_file.hpp"
#include "topomgr/io/text/table_options.hpp"
#include "topomgr/io/text/text_file.hpp"
#include "topomgr/pattern.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace topomgr {
TOPOMGR_API std::vector<std::string> graph_formats();

/// As read_graph(), with a recording's phases and times. What one lacks is told like an inference.
TOPOMGR_API Pattern read_traffic(const std::filesystem::path& path, std::string_view format,
                                 const TableOptions& options);

/// A folder's files with this extension, gzipped or not, in order; or all of them, for an empty one. None
/// where there is no folder.
TOPOMGR_API std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                                        std::string_view extension);

/// The graph with the positions in a file that has one row of numbers per task.
TaskGraph read_task_coordinates(const TextFile& file, const TaskGraph& graph,
                                const TableOptions& options = {});
/// The graph with the loads in a file that has one whole number per task.
TaskGraph read_task_loads(const TextFile& file, const TaskGraph& graph, const TableOptions& options = {});
} // namespace topomgr
