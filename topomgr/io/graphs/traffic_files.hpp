#pragma once
#include "topomgr/io/graph_file.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace topomgr {
/// "metis", "scotch", "matrix-market", "dense", "edges" and "openmpi".
TOPOMGR_API std::vector<std::string> graph_formats();

/// The graph with the positions in a file that has one row of numbers per task.
TOPOMGR_API TaskGraph read_task_coordinates(const std::filesystem::path& path, const TaskGraph& graph);
/// The graph with the loads in a file that has one whole number per task.
TOPOMGR_API TaskGraph read_task_loads(const std::filesystem::path& path, const TaskGraph& graph);
} // namespace topomgr
