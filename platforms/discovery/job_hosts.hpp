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

    [[nodiscard]] std::vector<std::string> names() const;
};

JobHosts mention_all(std::vector<std::string> hosts, std::string source);

/// The job that the environment is that of, from the variables of Slurm, PBS, Cobalt, LSF or Open MPI.
std::optional<JobHosts> discover_job_hosts(const Environment& environment);
} // namespace topomgr
