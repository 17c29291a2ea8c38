#pragma once
#include "topomgr/network.hpp"

#include <memory>

namespace topomgr {
/// A Cray XE6 or XK7, from "XxYxZ[,wrap=][,tie=][,service=HOSTLIST][,bandwidth=][,latency=]".
std::shared_ptr<const Network> make_gemini(std::string_view text);
} // namespace topomgr
