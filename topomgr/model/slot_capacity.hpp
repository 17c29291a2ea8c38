#pragma once
#include "topomgr/mapping.hpp"

#include <cstdint>
#include <span>

namespace topomgr {
/// The most that one slot may hold. With no more tasks than slots that is one task, whatever its load.
/// Otherwise it is a load of floor((1 + imbalance) x ceil(total load / slots)). Empty `loads` are all 1.
TOPOMGR_API std::int64_t slot_capacity(int tasks, int slots, std::span<const std::int64_t> loads = {},
                                       double imbalance = default_imbalance);
} // namespace topomgr
