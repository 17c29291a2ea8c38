#pragma once
#include "platforms/descriptions/machine_plan.hpp"
#include "topomgr/io/text/text_file.hpp"

namespace topomgr {
// Our own format for machines, in JSON.
inline constexpr std::string_view machine_format_name = "topomgr-machine";
/// Version 2 added "nodes" and the keys of presets. A file with neither those nor a model is written as
/// version 1.
inline constexpr int machine_format_version = 2;
inline constexpr std::int64_t most_saved_slots = 1 << 24;

bool is_machine_file(const TextFile& file);
MachinePlan read_machine_file(const TextFile& file);
/// The other arguments are as in MachinePlan.
std::string format_machine_file(const NetworkPlan& network, const std::vector<std::string>& job_hosts = {},
                                const std::string& saved_model = {}, const SavedNodes& saved_nodes = {});
} // namespace topomgr
