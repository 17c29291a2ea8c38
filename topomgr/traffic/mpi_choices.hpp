#pragma once
#include "topomgr/traffic/phase.hpp"

#include <cstdint>

/// The points at which MPI libraries change from one algorithm to the next.
namespace topomgr {
/// Open MPI 4.1's fixed rules, which never look at where ranks are.
Algorithm openmpi_choice(Operation operation, int members, std::int64_t bytes);
/// MPICH 4.3's. Builds differ in the size up to which an all-reduce doubles.
Algorithm mpich_choice(Operation operation, int members, std::int64_t bytes, double doubling_bytes);
/// Whether MPICH runs that choice among nodes only.
bool mpich_goes_by_node(Operation operation, std::int64_t bytes);
} // namespace topomgr
