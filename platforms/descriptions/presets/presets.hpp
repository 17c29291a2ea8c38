#pragma once
#include "platforms/descriptions/machine_plan.hpp"

#include <string_view>

/// Known machines. Each is a machine file in this folder, compiled in and also installed.
namespace topomgr {
/// From "NAME[,KEY=VALUE...]", whose keys replace or join those of the network's spec.
MachinePlan plan_preset(std::string_view text);
/// Throws InputError for an unknown name.
std::string_view preset_file(std::string_view name);
} // namespace topomgr
