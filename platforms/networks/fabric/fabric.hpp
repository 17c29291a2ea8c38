#pragma once
#include "platforms/networks/fabric/wiring.hpp"

#include <memory>

namespace topomgr {
/// The network of any wiring, routed as Routing says. Throws InputError past the fabric_limits.
std::shared_ptr<const Network> make_fabric(std::shared_ptr<const Wiring> wiring);

inline std::shared_ptr<const Network> make_fabric(Wiring wiring) {
    return make_fabric(std::make_shared<const Wiring>(std::move(wiring)));
}
} // namespace topomgr
