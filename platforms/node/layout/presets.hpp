#pragma once
#include "topomgr/node_layout.hpp"

#include <optional>
#include <string_view>

namespace topomgr {
/// "xe6-interlagos", "xe6-magnycours" or "xk7"; empty for any other name.
std::optional<NodeLayout> cray_preset(std::string_view name);
} // namespace topomgr
