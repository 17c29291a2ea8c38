#pragma once
#include "topomgr/machine_options.hpp"

// The network of a running job, in two steps, so that one process asks the system and all others are told.
namespace topomgr {
/// What discovery finds around the hosts, as text; empty if the options name the machine.
std::string describe_live_network(const MachineOptions& options, std::span<const std::string> hosts,
                                  std::span<const std::string> addresses);
std::shared_ptr<const Network> make_live_network(const MachineOptions& options,
                                                 std::span<const std::string> hosts,
                                                 std::string_view description);
} // namespace topomgr
