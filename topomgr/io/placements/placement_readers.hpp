#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/io/text/text_file.hpp"

namespace topomgr {
/// By task. No reader checks how many share a slot; Mapping does.
using SlotList = std::vector<std::int32_t>;

/// A later version of the slots format will start with this and its number. Version 1 needs no mark.
inline constexpr std::string_view slots_version_mark = "# topomgr slots version ";

SlotList read_slots(const TextFile& file, const Allocation& allocation);
SlotList read_cray(const TextFile& file, const Allocation& allocation);
SlotList read_lammps(const TextFile& file, const Allocation& allocation);
SlotList read_bgq(const TextFile& file, const Allocation& allocation);
SlotList read_hostfile(const TextFile& file, const Allocation& allocation);
SlotList read_rankfile_slots(const TextFile& file, const Allocation& allocation);
} // namespace topomgr
