#pragma once
#include "platforms/networks/base/node_listing.hpp"

#include <span>

namespace topomgr {
/// The specs "aries[,groups=][,columns=]" and "slingshot", whose hosts' names tell where they are. Empty for
/// any other text.
std::optional<NodeListing> list_cray_preset(std::string_view text, std::span<const std::string> hosts);
} // namespace topomgr
