#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapping.hpp"
#include "topomgr/support/settings.hpp"

#include <filesystem>
#include <map>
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
    /// Leave cores and devices to the launcher.
    bool hosts_only = false;
    /// Unless empty, where Open MPI's monitoring is to write the traffic.
    std::filesystem::path record;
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

/// `allocation` is that of `job`. Changes nothing. Throws InputError with more tasks than slots.
TOPOMGR_API Launch plan_launch(const Settings& job, const Allocation& allocation, const Mapping& mapping,
                               const LaunchOptions& options, const std::filesystem::path& folder);

/// Which launcher printed this for --version; throws InputError for any other.
TOPOMGR_API LauncherKind identify_launcher(const std::string& version_text);

/// The launch as one line for a POSIX shell.
TOPOMGR_API std::string shell_command(const Launch& launch);
} // namespace topomgr
