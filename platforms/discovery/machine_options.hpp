#pragma once
#include "platforms/discovery/job_hosts.hpp"
#include "topomgr/machine_options.hpp"
#include "topomgr/option.hpp"

namespace topomgr {
std::span<const Option<MachineOptions>> machine_option_table();

/// What this node knows of its own place in the network, such as Slurm's address or a Cray xname, as one line
/// for make_network(). Empty if it knows nothing.
std::string local_network_address();

/// `addresses` is empty, or holds the local_network_address() of each of `hosts`.
std::shared_ptr<const Network> make_network(const MachineOptions& options, std::span<const std::string> hosts,
                                            std::span<const std::string> addresses);

/// The slots of these hosts, on a network that is built already.
Allocation allocate_hosts(const std::shared_ptr<const Network>& network, const JobHosts& job,
                          const MachineOptions& options);

Allocation allocate_nodes(const MachineOptions& options, MachineSources& sources);
} // namespace topomgr
