#pragma once
#include "topomgr/io/placements/placement_source.hpp"

namespace topomgr {
/// Each rank's host, if the placement is a host file or a rankfile that names them; otherwise empty.
std::vector<std::string> read_placement_hosts(const PlacementSource& source);

/// The allocation with its slots on the cores that a rankfile gives its ranks. Unchanged for another format,
/// and on nodes of unknown layout.
Allocation with_placement_cores(const PlacementSource& source, const Allocation& allocation);
} // namespace topomgr
