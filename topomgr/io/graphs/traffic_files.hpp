#pragma once
#include "topomgr/io/graph_file.hpp"
#include "topomgr/io/text/table_options.hpp"
#include "topomgr/io/text/text_file.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace topomgr {
/// "metis", "scotch", "matrix-market", "dense", "edges" and "openmpi".
TOPOMGR_API std::vector<std::string> graph_formats();

TaskGraph read_graph(const std::filesystem::path& path, std::string_view format, const TableOptions& options);

/// The graph with the positions in a file that has one row of numbers per task.
TaskGraph read_task_coordinates(const TextFile& file, const TaskGraph& graph,
                                const TableOptions& options = {});
/// The graph with the loads in a file that has one whole number per task.
TaskGraph read_task_loads(const TextFile& file, const TaskGraph& graph, const TableOptions& options = {});
} // namespace topomgr
