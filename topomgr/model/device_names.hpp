#pragma once
#include "topomgr/device.hpp"

#include <string_view>

namespace topomgr {
/// "gpu", "coprocessor" or "nic".
TOPOMGR_API std::string_view name_of(DeviceKind kind);
/// "nvidia", "amd", "intel" or "other".
TOPOMGR_API std::string_view name_of(Vendor vendor);
} // namespace topomgr
