#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapping.hpp"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// The text of a launcher's file: "slots", "hostfile", "rankfile", "cray", "bgq" or "lammps".
TOPOMGR_API std::string format_placement(std::string_view format, const Allocation& allocation,
                                         const Mapping& mapping);

// A placement's format is told by its content, or given as in "hostfile:FILE".

/// Reads a placement in any of the formats. It knows no loads, so with more tasks than slots it accepts any
/// number in a slot.
TOPOMGR_API Mapping read_placement(const std::filesystem::path& path, const Allocation& allocation);

} // namespace topomgr
