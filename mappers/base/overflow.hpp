#pragma once
#include "mappers/base/room.hpp"

namespace topomgr {
/// Relieves overfull slots by moving tasks, or swapping them for lighter ones, with slots that have room: at
/// the same site first, then further and further out. Pinned tasks stay. False if an excess remains.
bool remove_overflow(const Room& room, const Graph& graph, Labels& slot_of);
} // namespace topomgr
