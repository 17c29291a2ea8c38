#pragma once
#include "platforms/descriptions/machine_plan.hpp"

#include <array>

namespace topomgr {
/// One topology as Slurm's files give it, with host lists still folded. It has records of one kind.
struct SlurmTopology {
    struct Record {
        /// "file:line"
        std::string where;
        std::string name;
        std::string nodes = {};
        std::string switches = {};
    };

    /// A box of a torus, which its nodes fill with x varying fastest.
    struct Region {
        std::string where;
        std::array<int, 3> anchor;
        std::array<int, 3> dims;
        std::string nodes;
    };

    struct Torus {
        std::string name;
        std::array<int, 3> dims;
        std::vector<Region> regions;
    };

    /// The file, for errors that belong to no record.
    std::string where;
    std::vector<Record> switches;
    std::vector<Record> blocks;
    /// Where they were given, and the sizes in nodes.
    std::string block_sizes_where;
    std::vector<int> block_sizes;
    std::vector<Record> rings;
    std::vector<Torus> toruses;
    std::vector<Fact> facts;
};

/// Switches' names are arbitrary, so a list without brackets may hold what no host's name can.
std::vector<std::string> expand_switches(std::string_view list);
std::int64_t count_switches(std::string_view list);

/// Checks the fabric_limits before it expands any list.
MachinePlan plan_slurm_topology(const SlurmTopology& topology);
} // namespace topomgr
