#pragma once
#include "platforms/fabric/wiring.hpp"
#include "platforms/node_listing.hpp"
#include "topomgr/io/detail/text_file.hpp"

namespace topomgr {
/// The output of `rtr --interconnect` on a Cray XC: every link, and so exact distances.
bool is_rtr_line(std::string_view line);
Wiring read_rtr_links(const TextFile& file);

/// The output of xtdb2proc: every node of an XC, XE or XT, with its coordinates.
bool is_xtdb2proc_line(std::string_view line);
NodeListing read_xtdb2proc(const TextFile& file);

/// Nodes named by their nids, with Cray's x, y and z, on the dragonfly, Gemini or torus that those imply.
/// `extents` are the machine's, or empty for as far as the nodes reach.
NodeListing list_cray_nodes(std::vector<SiteNode> nodes, std::vector<int> extents = {});
} // namespace topomgr
