#pragma once
#include "mappers/base/runner.hpp"
#include "topomgr/allocation.hpp"
#include "topomgr/task_graph.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace topomgr {
/// Permutes the contents of slots within each node of known layout, so that heavy pairs share a die or get
/// directly linked GPUs, and off-node traffic starts near a NIC. Hop-bytes do not change, and the result does
/// not depend on the runner's threads. Once its time is up, nodes only have their GPUs evened out.
///
/// `pinned` has an entry per task or none; a slot with a pinned task keeps its contents. With
/// `launcher_slots_only`, empty slots stay empty.
void arrange_inside_nodes(const TaskGraph& graph, const Allocation& allocation, std::span<const char> pinned,
                          bool launcher_slots_only, Runner& runner, std::vector<std::int32_t>& slot_of_task);
} // namespace topomgr
