#pragma once
#include "topomgr/topo_manager.hpp"

namespace topomgr::python {
/// TopoManager's batch hops() for NumPy's usual 64-bit integers. `a` may hold one rank for all.
void wide_hops(const TopoManager& job, std::span<const std::int64_t> a, std::span<const std::int64_t> b,
               std::span<int> out);
} // namespace topomgr::python
