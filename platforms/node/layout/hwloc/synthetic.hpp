#pragma once
#include "topomgr/node_layout.hpp"

#include <string_view>

namespace topomgr {
/// The node that hwloc would build from a synthetic description, such as "pack:2 numa:2 core:8 pu:2".
NodeLayout synthetic_layout(std::string_view description);
} // namespace topomgr
