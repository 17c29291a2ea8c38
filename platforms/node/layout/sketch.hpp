#pragma once
#include "platforms/descriptions/saved/json_value.hpp"
#include "topomgr/node_layout.hpp"

namespace topomgr {
/// A regular node from the few figures that its vendor publishes, as presets give them.
NodeLayout read_sketch(const JsonValue& sketch);
} // namespace topomgr
