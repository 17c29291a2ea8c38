#pragma once
#include "mappers/base/room.hpp"

#include <optional>

namespace topomgr {
/// Turns sites into slots. `wishes` is empty or holds a slot or -1 for each task: a pinned task gets its
/// slot, and another if that is at its site and has room. Tasks that do not fit their site go elsewhere.
/// Empty if the loads cannot be packed.
std::optional<Labels> assign_slots(const Room& room, const Graph& graph, const Labels& site_of,
                                   const Labels& wishes);
} // namespace topomgr
