#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapping.hpp"
#include "topomgr/support/settings.hpp"

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace topomgr {
enum class LauncherKind { srun, open_mpi_4, open_mpi_5, hydra, intel_mpi };

struct LaunchOptions {
    LauncherKind launcher = LauncherKind::open_mpi_4;
    /// The launcher's program, then any arguments of the user's own.
    std::vector<std::string> launcher_words;
    /// The program to start, then its arguments.
    std::vector<std::string> program;
    /// The topomgr command on the job's nodes, which binds ranks where the launcher cannot.
    std::string binder = "topomgr";
    /// For a launch that is not placed; 0 for the launcher's own number.
    int ranks = 0;
    /// Leave cores and devices to the launcher.
    bool hosts_only = false;
    /// The components of a heterogeneous Slurm job.
    int components = 1;
    /// Unless empty, a library to load into every rank, before any that its own LD_PRELOAD names.
    std::filesystem::path preload;
    /// Set for the program alone, and on every node, whatever the launcher passes on.
    std::map<std::string, std::string> variables;
};

/// A command that starts every rank on its host and cores. Its files must be written before it runs.
struct Launch {
    /// Each path and its content.
    std::map<std::filesystem::path, std::string> files;
    /// The ranks read some of the files, so their folder must be shared with the job's nodes.
    bool ranks_read_files = false;
    std::map<std::string, std::string> environment;
    std::vector<std::string> command;
};

/// Without a layout, the options about cores and devices are left for each rank to apply to the node that it
/// finds itself on.
TOPOMGR_API bool leaves_policy_to_ranks(const Settings& job);

/// Where the ranks are to go.
struct PlacedRanks {
    Allocation allocation;
    Mapping mapping;
    /// A rankfile gave them other cores than the options would.
    bool has_cores_of_its_own = false;
    /// A scheduler granted the hosts, and perhaps only some of their cores.
    bool is_batch_job = false;
};

/// Without `placed`, the launcher decides how many ranks there are and on which hosts, as on the user's own
/// launch line. Changes nothing. Throws InputError with more tasks than slots.
TOPOMGR_API Launch plan_launch(const Settings& job, const std::optional<PlacedRanks>& placed,
                               const LaunchOptions& options, const std::filesystem::path& folder);

/// Whether each rank's place on its node is its local rank.
bool places_follow_ranks(const Allocation& allocation, const Mapping& mapping);

/// A rankfile holds cores and nothing else.
TOPOMGR_API bool fits_rankfile(const Settings& job);

/// Which launcher printed this for --version; throws InputError for any other.
TOPOMGR_API LauncherKind identify_launcher(const std::string& version_text);

/// The launch as one line for a POSIX shell.
TOPOMGR_API std::string shell_command(const Launch& launch);
} // namespace topomgr
