#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/network.hpp"
#include "topomgr/option.hpp"

#include <memory>
#include <span>
#include <string>

namespace topomgr {
/// The network, and which of its nodes the job has. An empty field is not given.
struct MachineOptions {
    std::string machine;
    std::string coordinates;
    std::string hosts;
    std::string allocation;
    std::string ppn;
};

TOPOMGR_API std::span<const Option<MachineOptions>> machine_option_table();

/// The network that the options describe. Without a machine, `hosts` share one switch.
TOPOMGR_API std::shared_ptr<const Network> make_network(const MachineOptions& options,
                                                        std::span<const std::string> hosts = {});
/// The job's nodes and slots, without node layouts.
TOPOMGR_API Allocation allocate_nodes(const MachineOptions& options);
} // namespace topomgr
