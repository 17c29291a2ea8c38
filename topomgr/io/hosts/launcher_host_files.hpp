#pragma once
#include "topomgr/io/hosts/host_runs.hpp"
#include "topomgr/io/text/text_file.hpp"

// The grammars of launchers' and schedulers' own host files.
namespace topomgr {
/// The text with blanks in place of Open MPI's "//" and "/* */" comments.
TextFile without_c_comments(const TextFile& file);
/// A row of Open MPI's or MPICH's host file. It may hold several host lists.
void read_open_mpi_hosts(const LineReader& lines, HostRuns& runs);

/// charmrun's nodelist: the hosts of the group "main", each with its "++cpus".
bool is_charm_line(const LineReader& row);
HostRuns read_charm_nodelist(const TextFile& file);

/// The file in PE_HOSTFILE: a host, its slots, its queue and its processors on each line.
bool is_grid_engine_line(const LineReader& row);
HostRuns read_grid_engine_hostfile(const TextFile& file);
} // namespace topomgr
