#include "topomgr/mapper.hpp"

namespace topomgr {
std::vector<std::string> mapper_names() {
    return {"auto"};
}

Mapping map_tasks(const TaskGraph& graph, const Allocation& allocation, const MapOptions& /*options*/) {
    return Mapping::launcher_order(graph.task_count(), allocation.slot_count());
}

std::int64_t hop_bytes_lower_bound(const TaskGraph& /*graph*/, const Allocation& /*allocation*/) {
    return 0;
}
} // namespace topomgr
