#pragma once
#include "topomgr/io/export_file.hpp"

namespace topomgr {
std::string format_simgrid_platform(const Allocation& allocation, const TimeModel& model);

/// `loads` is empty or has an entry per link id.
std::string format_graphml(const TopoManager& job, const TimeModel& model,
                           std::span<const std::int64_t> loads);
std::string format_dot(const TopoManager& job, const TimeModel& model, std::span<const std::int64_t> loads);

/// As the value of an XML attribute or element. Control characters, which XML cannot hold, become blanks.
std::string xml_text(std::string_view text);
} // namespace topomgr
