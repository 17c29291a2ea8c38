#pragma once
#include "topomgr/export.hpp"
#include "topomgr/task_graph.hpp"
#include "topomgr/time_model.hpp"
#include "topomgr/topo_manager.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// "simgrid" (a platform), "simgrid-hosts" (its host file, one line per rank), "graphml" and "dot".
TOPOMGR_API std::vector<std::string> export_formats();

/// Up to this many nodes a SimGrid platform lists every route. Above it, it lists the links, and SimGrid
/// finds shortest routes of its own.
inline constexpr int most_nodes_with_simgrid_routes = 512;

/// The job's machine and placement for another tool, with the model's bandwidths and latencies. With
/// `traffic`, GraphML and DOT also hold each link's load.
TOPOMGR_API std::string format_export(std::string_view format, const TopoManager& job, const TimeModel& model,
                                      const std::optional<TaskGraph>& traffic = {});
} // namespace topomgr
