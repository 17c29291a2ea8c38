#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapping.hpp"
#include "topomgr/pattern.hpp"
#include "topomgr/task_graph.hpp"
#include "topomgr/time_model.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
enum class Effort { fast, normal, strong };

enum class Objective {
    /// Hop-bytes.
    hops,
    /// The largest load over bandwidth of any link, along the network's routes.
    congestion,
    /// The predicted time of the exchange: never above that of the launcher's order. Hop-bytes break ties.
    time,
    /// Time, except with a migration cost or mappers of your own, which are judged in hop-bytes.
    usual
};

/// A task that must be in a given slot.
struct Pin {
    int task = 0;
    int slot = 0;
};

/// One candidate's result, as the members of a Team compare them.
struct Proposal {
    std::int64_t cost = 0;
    /// Breaks ties: the lower wins.
    std::int32_t candidate = 0;
    /// Opaque to the team, and of the same length on every member.
    std::vector<std::int32_t> placement;
};

/// Processes that map the same problem together, with the same options. They divide the candidates among
/// them, and each gets the mapping that one process would have found alone.
struct Team {
    int member = 0;
    int size = 1;
    /// Collective: replaces each member's proposal by the one with the lowest (cost, candidate).
    std::function<void(Proposal&)> keep_best;
};

struct MapOptions;

/// A mapping algorithm of the user's own.
using Mapper = std::function<Mapping(const TaskGraph&, const Allocation&, const MapOptions&)>;

struct MapOptions {
    Effort effort = Effort::normal;
    Objective objective = Objective::usual;
    /// For Objective::time; without one, the network's default parameters.
    std::optional<TimeModel> time_model;
    /// As for --mapper. "auto" reads the problem and picks among the others.
    std::string mapper = "auto";
    /// 0 takes every core. The result does not depend on it.
    int threads = 1;
    std::uint64_t seed = 1;
    /// See Mapping's constructor.
    double imbalance = default_imbalance;
    /// With fewer tasks than slots, use the slots that the launcher would, and not a compact subset.
    bool launcher_slots_only = false;
    /// Keep to placements in which each node has consecutive tasks, in order. Nodes must have equally many
    /// slots.
    bool whole_nodes = false;
    std::vector<Pin> pins;
    /// Where the tasks are now. The result is never worse than this, migration included.
    std::optional<Mapping> current;
    /// Hop-bytes charged for each task that leaves the node it has in `current`. Only for hop-bytes.
    std::int64_t migration_cost = 0;
    /// Seconds after which the search stops at the best valid mapping so far; 0 for no limit. The search
    /// hurries as the limit nears, so a run with a limit may not repeat.
    double time_limit = 0;
    /// They compete with the built-in candidates, and the winner is refined like any other.
    std::vector<Mapper> extra_mappers;
    Team team;
    /// Called now and then, from one thread at a time, with the phase and the fraction of it that is done.
    /// An exception that it throws cancels the mapping.
    std::function<void(std::string_view phase, double done)> progress;
};

/// Places the tasks in the allocation's slots. Capacity is never broken, and the same input and seed give
/// the same mapping. With the "auto" mapper it is never worse than the launcher's order, if that is valid.
/// Throws InputError when the options are inconsistent or the loads cannot be packed.
TOPOMGR_API Mapping map_tasks(const TaskGraph& graph, const Allocation& allocation,
                              const MapOptions& options = {});

/// Maps the pattern's total. Objective::time then counts its phases one after the other.
TOPOMGR_API Mapping map_tasks(const Pattern& pattern, const Allocation& allocation,
                              const MapOptions& options = {});

} // namespace topomgr
