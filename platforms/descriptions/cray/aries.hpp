#pragma once
#include "platforms/descriptions/cray/placed_host.hpp"
#include "platforms/networks/base/node_listing.hpp"
#include "platforms/networks/gemini/cname.hpp"

#include <span>

/// The packaging of a Cray XC.
namespace topomgr::aries {
inline constexpr int nodes_per_router = 4;
inline constexpr int slots = 16;
inline constexpr int cages = 3;
inline constexpr int chassis = 2 * cages;
inline constexpr int nodes_per_group = chassis * slots * nodes_per_router;
/// GB/s each way of a link within a group, and of one between groups.
inline constexpr double local_link = 5.25;
inline constexpr double global_link = 4.7;

/// The node of that nid, without a location.
SiteNode node_of_nid(int nid);
/// Whether an XC could have this place.
bool has_place(const Cname& place);
/// Whether some number of cabinets in a row gives this node that nid.
bool fits(const Cname& place, int nid);
/// These nodes on as many groups as they reach.
NodeListing listing(std::vector<SiteNode> nodes);
/// `columns` is the number of cabinets in a row, or 0 if not known.
NodeListing list_hosts(std::span<const PlacedHost> hosts, int columns = 0);
} // namespace topomgr::aries
