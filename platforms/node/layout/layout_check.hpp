#pragma once
#include "topomgr/node_layout.hpp"

namespace topomgr {
/// Throws InputError unless the layout is within the limits and keeps every promise of its header.
void check_layout(const NodeLayout& layout);
} // namespace topomgr
