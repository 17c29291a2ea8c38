#pragma once
#include "platforms/fabric/wiring.hpp"

#include <memory>

namespace topomgr {
/// The network of any wiring. Routes never pass through a host, and join the two nearest adapters. They
/// follow the forwarding tables if there are any, and are otherwise shortest ones, picked by the destination.
std::shared_ptr<const Network> make_fabric(Wiring wiring);
} // namespace topomgr
