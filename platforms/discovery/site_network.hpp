#pragma once
#include "platforms/descriptions/machine_plan.hpp"

#include <optional>
#include <span>

namespace topomgr {
struct SiteNetwork {
    MachinePlan plan;
    /// In words: "Slurm (/etc/slurm/topology.conf)".
    std::string source;
};

/// The first description on this system of a network that has any of `hosts`. `addresses` are as for
/// make_network(). Adds to `passed_over` what it found and could not use.
///
/// System files are looked for below TOPOMGR_SYSTEM_ROOT, if that is set.
std::optional<SiteNetwork> discover_network(std::span<const std::string> hosts,
                                            std::span<const std::string> addresses,
                                            const std::string& topology,
                                            std::vector<std::string>& passed_over);
} // namespace topomgr
