#pragma once
#include "platforms/networks/base/node_listing.hpp"

namespace topomgr {
struct CrayCoordinates {
    /// "RCA" or "PMI"; empty if neither answered.
    std::string library;
    /// Every node that it knows, named by its nid.
    std::vector<SiteNode> nodes;
    std::vector<int> extents;
};

/// Asks Cray's RCA library, or the PMI library if the process has started it. Their structures are
/// proprietary, so this finds anything only in a build that had their headers.
CrayCoordinates ask_cray_libraries();
} // namespace topomgr
