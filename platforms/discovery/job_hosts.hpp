#pragma once
#include "topomgr/io/hosts/allocation_file.hpp"
#include "topomgr/support/environment.hpp"

#include <optional>

namespace topomgr {
/// A job's slots in launch order.
struct JobHosts {
    std::vector<HostMention> mentions;
    /// In words: "--hosts", "Slurm (SLURM_JOB_NODELIST)".
    std::string source;
    /// The file that the mentions' lines are in, if any.
    std::string file = {};
    bool is_discovered = false;
    /// Slurm fills its hosts one after the other, in an order that may follow its topology.
    bool is_in_slurms_blocks = false;
    /// Of a heterogeneous Slurm job.
    int components = 1;

    [[nodiscard]] std::vector<std::string> names() const;
};

JobHosts mention_all(std::vector<std::string> hosts, std::string source);

/// The job that the environment is that of, from the variables of Slurm, PBS, Cobalt, Grid Engine, LSF or
/// Open MPI.
std::optional<JobHosts> discover_job_hosts(const Environment& environment);
} // namespace topomgr
