#pragma once
#include <cstddef>

namespace topomgr {
/// Moves whole pages to a NUMA node and keeps them there, or throws Error. A machine with one node needs
/// none.
void place_pages(void* start, std::size_t bytes, int numa);
} // namespace topomgr
