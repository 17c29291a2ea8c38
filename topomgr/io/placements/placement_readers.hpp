#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/io/placements/placement_source.hpp"
#include "topomgr/io/text/table.hpp"

namespace topomgr {
/// By task. No reader checks how many share a slot; Mapping does.
using SlotList = std::vector<std::int32_t>;

/// A later version of the slots format will start with this and its number. Version 1 needs no mark.
inline constexpr std::string_view slots_version_mark = "# topomgr slots version ";

std::vector<Role> slot_table_roles();

SlotList read_slots(const PlacementSource& source, const Allocation& allocation);
SlotList read_cray(const PlacementSource& source, const Allocation& allocation);
SlotList read_lammps(const PlacementSource& source, const Allocation& allocation);
SlotList read_bgq(const PlacementSource& source, const Allocation& allocation);
SlotList read_hostfile(const PlacementSource& source, const Allocation& allocation);
SlotList read_node_order(const PlacementSource& source, const Allocation& allocation);
SlotList read_rankfile_slots(const PlacementSource& source, const Allocation& allocation);
} // namespace topomgr
