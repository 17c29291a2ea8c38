#pragma once
#include "platforms/networks/base/node_listing.hpp"
#include "topomgr/io/text/table.hpp"

namespace topomgr {
/// Reads a site's own table of nodes and coordinates. A row is a node's name, then the first whole-number
/// columns as its coordinates, unless a header names the columns. Among the other columns, a cname is a
/// second name and "service" marks a service node. The output of Cray's xtdb2proc is read too.
///
/// Nodes on one router take its ports in order. On a Gemini a router has two, which go by cname or nid; nodes
/// come in nid order, and a bare nid is spelled as its host name.
std::vector<SiteNode> read_site_table(const TextFile& file, const TableOptions& options,
                                      const std::vector<Axis>& axes, bool gemini);
} // namespace topomgr
