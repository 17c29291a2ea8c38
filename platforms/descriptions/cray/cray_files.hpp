#pragma once
#include "platforms/networks/base/node_listing.hpp"
#include "platforms/networks/fabric/wiring.hpp"
#include "topomgr/io/text/table.hpp"

#include <functional>

namespace topomgr {
/// The output of `rtr --interconnect` on a Cray XC: every link, and so exact distances.
bool is_rtr_line(std::string_view line);
Wiring read_rtr_links(const TextFile& file);

/// A table with a row per node: its xname or Aries cname, after its host name if that is another. A header
/// may put them in any columns.
bool is_place_table_line(std::string_view line);
NodeListing read_place_table(const TextFile& file, const TableOptions& options);

/// The output of xtdb2proc: every node of an XC, XE or XT, with its coordinates.
bool is_xtdb2proc_line(std::string_view line);
NodeListing read_xtdb2proc(const TextFile& file);
/// Passes on each node that has coordinates, named by its nid, and returns how many have none.
std::int64_t for_each_xtdb2proc_node(const TextFile& file,
                                     const std::function<void(SiteNode, const LineReader&)>& take);
} // namespace topomgr
