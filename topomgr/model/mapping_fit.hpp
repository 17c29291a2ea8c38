#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/mapping.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/plural.hpp"

namespace topomgr {
/// Throws InputError unless the mapping is for the allocation's slots and so many tasks.
inline void require_mapping_fits(const Mapping& mapping, const Allocation& allocation, int tasks) {
    if (mapping.slot_count() != allocation.slot_count()) {
        fail("the mapping is for {}, but the job has {}", counted(mapping.slot_count(), "slot"),
             allocation.slot_count());
    }
    if (mapping.task_count() != tasks) {
        fail("the mapping places {}, but the traffic has {}", counted(mapping.task_count(), "task"), tasks);
    }
}
} // namespace topomgr
