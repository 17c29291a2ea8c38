#pragma once
#include "topomgr/mapping.hpp"
#include "topomgr/scoring/software.hpp"

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace topomgr {
/// A job's tasks as end points of a resource graph. For one thread.
class PlacedTasks {
public:
    /// The tasks' end points for one kind of memory.
    struct Ends {
        std::vector<Endpoint> of_task;
        bool are_on_gpus = false;
    };

    /// The arguments must outlive it. Throws InputError unless the mapping is of `tasks` in these slots.
    PlacedTasks(int tasks, const Allocation& allocation, const Mapping& mapping, const TimeModel& model);

    const Ends& ends(Memory memory);
    const Software& software(Transport transport);

    const Allocation& allocation;
    const Mapping& mapping;
    ResourceGraph graph;
    const double distance_bias;

private:
    std::array<std::optional<Ends>, 3> ends_;
    std::array<std::optional<Software>, 3> software_;
};
} // namespace topomgr
