#pragma once
#include "topomgr/export.hpp"
#include "topomgr/io/hosts/host_runs.hpp"
#include "topomgr/io/text/table.hpp"

namespace topomgr {
/// A placement's hosts follow a data frame's index, and may be named by their place in the job: "+n3".
enum class HostsOf { job, ranks };

/// A launcher's host file, host lists with any number to a line, or a table with a column of hosts.
HostRuns parse_allocation_file(const TextFile& file, const TableOptions& options = {},
                               HostsOf use = HostsOf::job);
/// The same, written out; never empty.
std::vector<HostMention> read_allocation_file(const TextFile& file, const TableOptions& options = {},
                                              HostsOf use = HostsOf::job);
/// For a scheduler's file, which has no title or header.
std::vector<HostMention> read_allocation_file(const std::filesystem::path& path);

Role host_role();

/// As a file's first line, it says that the others hold only hosts.
inline constexpr std::string_view hostfile_mark = "# hostfile: each line is a host\n";
/// Whether one of the names could otherwise pass for a count, a title or a header in a list of hosts.
TOPOMGR_API bool needs_hostfile_mark(std::span<const std::string> hosts);
} // namespace topomgr
