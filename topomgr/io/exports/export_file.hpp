#pragma once
#include "topomgr/export.hpp"
#include "topomgr/pattern.hpp"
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

/// What a SimGrid platform of these nodes cannot hold, a sentence each. The platform says so too.
std::vector<std::string> simgrid_gaps(const Allocation& allocation);

/// The job's machine and placement for another tool, with the model's bandwidths and latencies. With
/// `traffic`, GraphML and DOT also hold each link's load.
TOPOMGR_API std::string format_export(std::string_view format, const TopoManager& job, const TimeModel& model,
                                      const std::optional<Pattern>& traffic = {});
} // namespace topomgr
