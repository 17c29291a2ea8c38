#pragma once
#include "platforms/networks/base/node_listing.hpp"

namespace topomgr {
/// Nodes named by their nids, with Cray's x, y and z, on the dragonfly, Gemini or torus that those imply.
/// `extents` are the machine's, or empty for as far as the nodes reach.
NodeListing list_cray_nodes(std::vector<SiteNode> nodes, std::vector<int> extents = {});
} // namespace topomgr
