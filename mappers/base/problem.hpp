#pragma once
#include "mappers/base/instance.hpp"
#include "mappers/base/points.hpp"
#include "mappers/base/room.hpp"

#include <optional>

namespace topomgr {
/// Never Objective::usual.
inline Objective objective_of(const MapOptions& options) {
    const bool is_in_hops = options.migration_cost > 0 || !options.extra_mappers.empty();
    return options.objective != Objective::usual ? options.objective
           : is_in_hops                          ? Objective::hops
                                                 : Objective::time;
}

/// One call to map_tasks(), checked and put into the search's terms.
class Problem {
public:
    enum class Extent {
        /// Where slots are to spare, only a compact set of nodes.
        compact,
        everything
    };

    /// Throws InputError if the options are inconsistent. Any `nodes` are offered in place of the extent's.
    Problem(const TaskGraph& traffic, const Allocation& allocation, const Metric& metric,
            const MapOptions& settings, Extent extent, Labels nodes = {});

    [[nodiscard]] Instance instance() const { return {graph, room.sites, room.capacities}; }
    /// The user's coordinates, or none.
    [[nodiscard]] Points points() const;
    /// Each task's site under a mapping; empty if it uses a slot that is not offered.
    [[nodiscard]] std::optional<Labels> sites_of(const Mapping& mapping) const;
    /// Tasks keep their slots in `wished`, if given, where that agrees with `site_of`. Throws InputError if
    /// the loads cannot be packed.
    [[nodiscard]] Labels slots_for(const Labels& site_of, std::span<const std::int32_t> wished = {}) const;
    /// Whether a mapping keeps to capacity, pins and the launcher's slots.
    [[nodiscard]] bool allows(const Mapping& mapping) const;

    const TaskGraph& tasks;
    const MapOptions& options;
    /// Slots from this one on must stay empty.
    const int slot_limit;
    const Room room;
    const Graph graph;
};
} // namespace topomgr
