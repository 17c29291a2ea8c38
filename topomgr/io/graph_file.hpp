#pragma once
#include "topomgr/export.hpp"
#include "topomgr/task_graph.hpp"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// "metis", "scotch", "matrix-market", "dense", "edges" and "openmpi".
TOPOMGR_API std::vector<std::string> graph_formats();

/// Reads traffic from a file, gzipped or not, or from a folder or prefix of Open MPI monitoring profiles.
/// Without a `format` it is told from the content and the file's name; a file that could be two is refused.
TOPOMGR_API TaskGraph read_graph(const std::filesystem::path& path, std::string_view format = {});

/// The graph with the positions in a file that has one row of numbers per task.
TOPOMGR_API TaskGraph read_task_coordinates(const std::filesystem::path& path, const TaskGraph& graph);
/// The graph with the loads in a file that has one whole number per task.
TOPOMGR_API TaskGraph read_task_loads(const std::filesystem::path& path, const TaskGraph& graph);
} // namespace topomgr
