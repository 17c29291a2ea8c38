#pragma once
#include "topomgr/node_layout.hpp"

#include <string>

/// The layouts that hwloc builds. They come back as XML, so that all layouts pass through one reader.
namespace topomgr {
/// From a synthetic description, such as "pack:2 numa:2 core:8 pu:2".
NodeLayout synthetic_layout(const std::string& description);

/// This node, or what HWLOC_XMLFILE, HWLOC_SYNTHETIC or HWLOC_FSROOT put in its place. Unlike hwloc, it
/// refuses a bad value of these and does not describe the real node instead.
NodeLayout discover_layout(bool allowed_only);
} // namespace topomgr
