#pragma once
#include "platforms/descriptions/cray/placed_host.hpp"
#include "platforms/networks/base/node_listing.hpp"

#include <span>

/// The packaging of an HPE Cray EX.
namespace topomgr::slingshot {
/// A node's name such as x1000c0s0b0n0, with or without a domain.
bool is_xname(std::string_view text);
NodeListing list_hosts(std::span<const PlacedHost> hosts);
} // namespace topomgr::slingshot
