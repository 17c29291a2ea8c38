#pragma once
#include "topomgr/network.hpp"

#include <memory>

namespace topomgr {
/// "GxCxRxN[,bandwidth=][,latency=][,global=]": groups, chassis in a group, routers in a chassis, nodes on a
/// router. Speeds are for links within a chassis, between chassis and between groups; `global` is the number
/// of global links on each router.
std::shared_ptr<const Network> make_dragonfly(std::string_view text);
} // namespace topomgr
