#pragma once
#include "topomgr/io/placement_file.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// "slots", "hostfile", "rankfile", "cray", "bgq" and "lammps".
TOPOMGR_API std::vector<std::string> placement_formats();

/// Whether the format only renumbers the ranks that the launcher starts, and so cannot leave a slot empty.
/// Map for it with MapOptions::launcher_slots_only.
TOPOMGR_API bool only_renumbers_ranks(std::string_view format);

/// Throws InputError if the format is unknown or cannot express a job like this, which spares mapping it.
TOPOMGR_API void require_format_fits(std::string_view format, const Allocation& allocation, int tasks);
} // namespace topomgr
