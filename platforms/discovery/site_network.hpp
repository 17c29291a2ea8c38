#pragma once
#include "platforms/descriptions/machine_plan.hpp"
#include "topomgr/support/settings.hpp"

#include <optional>
#include <span>

namespace topomgr {
struct SiteNetwork {
    MachinePlan plan;
    /// In words: "Slurm (/etc/slurm/topology.conf)".
    std::string source;
};

/// What this node knows of its own place in the network, such as Slurm's address or a Cray xname, as one
/// line. Empty if it knows nothing.
std::string local_network_address(const Environment& environment);

/// The first description on this system of a network that has all of `hosts`, or else any. `addresses` is
/// empty, or holds the local_network_address() of each. Adds to `passed_over` what it found and could not
/// use.
///
/// System files are looked for below TOPOMGR_SYSTEM_ROOT, if that is set.
std::optional<SiteNetwork> discover_network(std::span<const std::string> hosts,
                                            std::span<const std::string> addresses, const Settings& settings,
                                            std::vector<std::string>& passed_over);
} // namespace topomgr
