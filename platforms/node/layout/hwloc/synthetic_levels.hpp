#pragma once
#include "platforms/node/layout/hwloc/object_type.hpp"

#include <string_view>
#include <vector>

namespace topomgr {
/// What an hwloc synthetic description says: a tree in which the objects of a level are all alike.
struct SyntheticLevels {
    struct Level {
        hwloc_obj_type_t type = HWLOC_OBJ_GROUP;
        /// Its objects in the whole node.
        int width = 1;
        /// The NUMA nodes on each of them.
        int memories = 0;
    };
    /// From the machine down to the PUs.
    std::vector<Level> levels;
    /// The operating system's number of each PU, from left to right.
    std::vector<int> cpus;
    /// Likewise of each NUMA node. An object's own come after those of its children.
    std::vector<int> numa_nodes;
};

/// hwloc's own parser is not used: it aborts on some descriptions, takes gigabytes for a large index, and
/// passes over a wrong list of indexes in silence.
SyntheticLevels parse_synthetic_levels(std::string_view description);
} // namespace topomgr
