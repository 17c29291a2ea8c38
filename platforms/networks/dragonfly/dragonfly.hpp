#pragma once
#include "topomgr/network.hpp"

#include <memory>

namespace topomgr {
/// "GxCxRxN[,bandwidth=][,latency=][,global=][,cables=][,spines=][,adapters=][,routing=]": groups, chassis in
/// a group, routers in a chassis, nodes on a router. Speeds are for a cable within a chassis, between chassis
/// and between groups. Each router has `global` global cables, and `cables` to each neighbour or spine.
std::shared_ptr<const Network> make_dragonfly(std::string_view text);
} // namespace topomgr
