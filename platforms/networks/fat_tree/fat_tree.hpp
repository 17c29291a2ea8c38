#pragma once
#include "topomgr/network.hpp"

#include <memory>
#include <span>

namespace topomgr {
/// "AxBxC[,parents=][,cables=][,bandwidth=][,latency=]", lowest level first, or SimGrid's "2;4,4;1,2;1,2".
/// Without `parents` the tree has full bisection bandwidth. Further keys: `nodes` or `racks` for a
/// part-filled top level, `nvlink` for the hosts of an NVLink domain, and `routing=adaptive`.
std::shared_ptr<const Network> make_fat_tree(std::string_view text);

/// "AxBxC@1,10,100": a plain tree whose metric is the listed figure for the highest level that differs.
std::shared_ptr<const Network> make_weighted_tree(std::string_view text);

/// The stand-in when no network is known: these hosts, each once, all on one switch.
std::shared_ptr<const Network> make_single_switch(std::span<const std::string> hosts);
} // namespace topomgr
