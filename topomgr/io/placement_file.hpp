#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapping.hpp"

#include <filesystem>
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

/// The text of a launcher's file.
TOPOMGR_API std::string format_placement(std::string_view format, const Allocation& allocation,
                                         const Mapping& mapping);

// A placement's format is told by its content, or given as in "hostfile:FILE".

/// Reads a placement in any of the formats. It knows no loads, so with more tasks than slots it accepts any
/// number in a slot.
TOPOMGR_API Mapping read_placement(const std::filesystem::path& path, const Allocation& allocation);

} // namespace topomgr
