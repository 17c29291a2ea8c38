#pragma once
#include "topomgr/io/text/text_file.hpp"
#include "topomgr/support/environment.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace topomgr {
/// Below TOPOMGR_SYSTEM_ROOT, if that is set.
std::filesystem::path system_path(const Environment& environment, const char* path);

/// What a cluster's slurm.conf and its controller say about the topology of a job.
class SlurmSite {
public:
    explicit SlurmSite(const Environment& environment);

    /// Only a job knows that there is one to ask.
    [[nodiscard]] bool has_controller() const;
    /// Where its files may be. Slurm reads the first that has a slurm.conf, so those come first.
    [[nodiscard]] const std::vector<std::filesystem::path>& folders() const { return folders_; }
    /// The Topology= of the job's partition; empty if it has none.
    [[nodiscard]] std::string partition_topology() const;
    /// Whether nodes say in slurm.conf where they are, which overrides the topology's file.
    [[nodiscard]] bool places_nodes_itself() const;
    /// Whether srun fills hosts in the order of their leaf switches or blocks, as it does since 26.05.
    [[nodiscard]] bool lays_out_by_topology() const;
    /// What scontrol prints for these plain words. Empty if it fails, and outside a real job, where it would
    /// search the network for a controller.
    [[nodiscard]] std::optional<std::string> ask(const std::string& words) const;

private:
    void read_conf(const std::filesystem::path& path, int depth);

    const Environment& environment_;
    std::vector<std::filesystem::path> folders_;
    bool has_conf_ = false;
    /// Each whole, without its comments.
    std::vector<std::string> lines_;
};
} // namespace topomgr
