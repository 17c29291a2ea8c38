#pragma once
#include "platforms/descriptions/machine_plan.hpp"
#include "platforms/discovery/job_hosts.hpp"
#include "topomgr/allocation.hpp"
#include "topomgr/support/settings.hpp"

#include <functional>

namespace topomgr {
/// Where each part of a job came from, in words.
struct MachineSources {
    std::string hosts;
    std::string network;
    /// No job was found or described, so the only host is the one that this process runs on.
    bool is_this_machine = false;
    /// Nothing names the job's hosts, so it has every compute node.
    bool is_whole_machine = false;
    /// The hosts are those that a scheduler or launcher gave the job.
    bool is_batch_job = false;
    /// There is such a job, but the machine has none of its hosts.
    bool is_foreign_to_batch_job = false;
    /// Of a heterogeneous Slurm job.
    int components = 1;
    /// What was found and could not be used, and why.
    std::vector<std::string> passed_over;
};

/// A network, what it was built from, and the job's hosts if they are not simply all of its nodes.
struct Machine {
    std::shared_ptr<const MachinePlan> plan;
    std::shared_ptr<const Network> network;
    MachineSources sources = {};
    std::optional<JobHosts> hosts = {};
};

/// What the machine options describe. What they leave open is discovered, unless the machine is a spec.
/// Discovery may ask Slurm's controller, so call this in one process of a job. `placed_hosts` gives those of
/// a placement, if any, and is called only where nothing else names the job's hosts.
Machine find_machine(const Settings& settings, const std::function<JobHosts()>& placed_hosts = {});

/// The job's nodes and slots, without node layouts.
Allocation allocate_slots(const Machine& machine, const Settings& settings);

// The network of a running job, in two steps, so that one process asks the system and all others are told.

/// What discovery finds around the hosts, as text; empty if the options name the machine. `addresses` holds
/// the local_network_address() of each.
std::string describe_live_network(const Settings& settings, std::span<const std::string> hosts,
                                  std::span<const std::string> addresses);
TOPOMGR_API Machine make_live_machine(const Settings& settings, std::span<const std::string> hosts,
                                      std::string_view description);
} // namespace topomgr
