#pragma once
#include "platforms/networks/fabric/wiring.hpp"

#include <memory>

namespace topomgr {
/// The network of any wiring, routed as Routing says. Throws InputError past the fabric_limits.
std::shared_ptr<const Network> make_fabric(Wiring wiring);
} // namespace topomgr
