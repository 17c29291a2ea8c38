#pragma once
#include "platforms/descriptions/machine_plan.hpp"
#include "topomgr/io/text/text_file.hpp"
#include "topomgr/support/environment.hpp"

#include <optional>
#include <span>

namespace topomgr {
/// topology.conf, or the output of `scontrol show topology`.
bool is_slurm_conf_line(std::string_view line);
MachinePlan read_slurm_conf(const TextFile& file, const Environment& environment);

/// topology.yaml. Without a name, the cluster's default topology, or else the first.
bool is_slurm_yaml_line(std::string_view line);
MachinePlan read_slurm_yaml(const TextFile& file, const std::string& name);

/// A host's values of SLURM_TOPOLOGY_ADDR and SLURM_TOPOLOGY_ADDR_PATTERN.
struct SlurmAddress {
    std::string host;
    std::string address;
    std::string pattern;
};
/// The tree or the blocks that these addresses imply. Empty if a host is in neither, as on a ring or a torus,
/// whose size an address does not tell.
std::optional<MachinePlan> plan_slurm_addresses(std::span<const SlurmAddress> addresses);
} // namespace topomgr
