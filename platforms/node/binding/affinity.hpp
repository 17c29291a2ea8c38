#pragma once
#include "topomgr/binding.hpp"

#include <cstddef>
#include <vector>

namespace topomgr {
/// The CPUs that the calling thread may run on, ascending.
std::vector<int> local_cpu_binding();
/// The same of another process; empty if the system will not tell.
std::vector<int> cpu_binding_of(int process);
/// The CPUs that the calling thread could be bound to, ascending.
std::vector<int> reachable_cpus();

enum class MemoryPolicy { bind, preferred, interleave };

/// These two act on the calling thread, and on the threads and programs that it starts later. They throw
/// Error unless the system grants all that is asked.
TOPOMGR_API void bind_cpus(const std::vector<int>& cpus);
TOPOMGR_API void bind_memory(const std::vector<int>& numa_nodes, MemoryPolicy policy = MemoryPolicy::bind);
TOPOMGR_API void set_variables(const RankSetup& setup);
/// Moves whole pages to a NUMA node and keeps them there, or throws Error. A machine with one node needs
/// none.
void place_pages(void* start, std::size_t bytes, int numa);
} // namespace topomgr
