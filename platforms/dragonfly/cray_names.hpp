#pragma once
#include "platforms/cname.hpp"
#include "platforms/node_listing.hpp"
#include "topomgr/io/detail/text_file.hpp"

#include <span>

namespace topomgr {
/// The packaging of a Cray XC.
namespace aries {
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
/// Whether some number of cabinets in a row gives this node that nid.
bool fits(const Cname& place, int nid);
/// These nodes on as many groups as they reach.
NodeListing listing(std::vector<SiteNode> nodes);
} // namespace aries

/// A host, and the nid, cname or xname that tells where it is.
struct PlacedHost {
    std::string host;
    std::string place;
};

bool is_xname(std::string_view text);
/// `columns` is the number of cabinets in a row, or 0 if not known.
NodeListing list_aries_hosts(std::span<const PlacedHost> hosts, int columns = 0);
NodeListing list_slingshot_hosts(std::span<const PlacedHost> hosts);

/// The specs "aries[,groups=][,columns=]" and "slingshot", whose hosts' names tell where they are. Empty for
/// any other text.
std::optional<NodeListing> list_cray_preset(std::string_view text, std::span<const std::string> hosts);

/// A table with a row per node: its xname or Aries cname, after its host name if that is another.
bool is_place_table_line(std::string_view line);
NodeListing read_place_table(const TextFile& file);
} // namespace topomgr
