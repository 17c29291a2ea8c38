#pragma once
#include "platforms/machine_plan.hpp"
#include "topomgr/io/detail/text_file.hpp"

#include <span>

namespace topomgr {
/// topology.conf, or the output of `scontrol show topology`.
bool is_slurm_conf_line(std::string_view line);
MachinePlan read_slurm_conf(const TextFile& file);

/// topology.yaml. Without a name, the cluster's default topology, or else the first.
bool is_slurm_yaml_line(std::string_view line);
MachinePlan read_slurm_yaml(const TextFile& file, const std::string& name);

/// The tree that these hosts' values of SLURM_TOPOLOGY_ADDR and SLURM_TOPOLOGY_ADDR_PATTERN imply.
struct SlurmAddress {
    std::string host;
    std::string address;
    std::string pattern;
};
MachinePlan plan_slurm_addresses(std::span<const SlurmAddress> addresses);
} // namespace topomgr
