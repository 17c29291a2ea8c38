#pragma once
#include "topomgr/binding.hpp"

namespace topomgr {
TOPOMGR_API RankSetup setup_of_slot(const BoundNode& node, int place);
} // namespace topomgr
