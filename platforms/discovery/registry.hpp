#pragma once
#include "platforms/descriptions/machine_plan.hpp"
#include "topomgr/io/text/text_file.hpp"
#include "topomgr/support/settings.hpp"

namespace topomgr {
/// Whether --machine describes a regular network, instead of naming a file.
bool is_machine_spec(std::string_view machine);

/// Some specs are made of the job's `hosts`.
MachinePlan plan_machine_spec(std::string_view machine, std::span<const std::string> hosts);
/// The kind of file is told by its content. The "topology" option picks one of a topology.yaml.
MachinePlan plan_machine_file(const TextFile& file, const Settings& settings);

/// Applies the options' coordinates, routes and rails, and refuses the options that do not fit this kind of
/// machine.
void refine_plan(MachinePlan& plan, const Settings& settings);

std::shared_ptr<const Network> build_network(const std::shared_ptr<const MachinePlan>& plan,
                                             std::span<const std::string> hosts);
} // namespace topomgr
