#pragma once
#include "topomgr/io/exports/export_file.hpp"

namespace topomgr {
std::string format_simgrid_platform(const Allocation& allocation, const TimeModel& model);

/// `loads` is empty or has an entry per link id.
std::string format_graphml(const TopoManager& job, const TimeModel& model,
                           std::span<const std::int64_t> loads);
std::string format_dot(const TopoManager& job, const TimeModel& model, std::span<const std::int64_t> loads);

/// With blanks for control characters, which would start a line or which XML cannot hold.
std::string without_controls(std::string_view text);
/// As the value of an XML attribute or element.
std::string xml_text(std::string_view text);
} // namespace topomgr
