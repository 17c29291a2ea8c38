#pragma once
#include "topomgr/node_layout.hpp"
#include "topomgr/support/environment.hpp"

namespace topomgr {
/// This node, or what the first of HWLOC_FSROOT, HWLOC_SYNTHETIC and HWLOC_XMLFILE puts in its place. Unlike
/// hwloc, it refuses a bad value of these and does not describe the real node instead.
NodeLayout discover_layout(bool allowed_only, const Environment& environment);
} // namespace topomgr
