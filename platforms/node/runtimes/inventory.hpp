#pragma once
#include "platforms/node/layout/layout_source.hpp"
#include "topomgr/device_inventory.hpp"

namespace topomgr {
/// See device_inventory().
TOPOMGR_API DeviceInventory take_inventory(const LayoutRequest& request, AskRuntimes ask,
                                           const std::string& host = "");
} // namespace topomgr
