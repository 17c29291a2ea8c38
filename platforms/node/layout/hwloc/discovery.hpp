#pragma once
#include "topomgr/node_layout.hpp"
#include "topomgr/support/environment.hpp"

namespace topomgr {
/// This node, or what the first of HWLOC_FSROOT, HWLOC_SYNTHETIC and HWLOC_XMLFILE puts in its place. Unlike
/// hwloc, it refuses a bad value of these and does not describe the real node instead. `with_other_ranks`
/// shares the work with those that start on the node at the same time.
NodeLayout discover_layout(bool allowed_only, const Environment& environment, bool with_other_ranks);
} // namespace topomgr
