#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/network.hpp"

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace topomgr {
/// The network, and which of its nodes the job has. An empty field is not given.
struct MachineOptions {
    std::string machine;
    std::string coordinates;
    std::string routes;
    std::string rails;
    std::string topology;
    std::string hosts;
    std::string allocation;
    std::string ppn;
};

/// The network that the options describe. Without a machine, it is the one discovered around `hosts`, or else
/// they share one switch. Discovery may ask Slurm's controller, so call this in one process of a job.
TOPOMGR_API std::shared_ptr<const Network> make_network(const MachineOptions& options,
                                                        std::span<const std::string> hosts = {});

/// The job's nodes and slots, without node layouts. What the options leave open is discovered, unless the
/// machine is a spec.
TOPOMGR_API Allocation allocate_nodes(const MachineOptions& options);

/// Where each part of a job came from, in words.
struct MachineSources {
    std::string hosts;
    std::string network;
    /// No job was found or described, so the only host is the one that this process runs on.
    bool is_this_machine = false;
    /// Nothing names the job's hosts, so it has every compute node.
    bool is_whole_machine = false;
    /// What was found and could not be used, and why.
    std::vector<std::string> passed_over;
};

/// The text of a machine file that holds the network and the job's nodes, for use as `machine`.
TOPOMGR_API std::string format_machine(const MachineOptions& options);
} // namespace topomgr
