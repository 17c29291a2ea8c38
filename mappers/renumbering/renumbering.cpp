#include "mappers/renumbering/renumbering.hpp"

#include "mappers/base/problem.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/timing.hpp"

#include <bit>
#include <tuple>

namespace topomgr {
namespace {
/// The weight of the pairs that share a node, but not a die.
std::int64_t cross_die_bytes(const TaskGraph& graph, const Allocation& allocation, const Mapping& mapping) {
    std::vector<std::pair<int, int>> node_and_die(graph.task_count());
    for (int task = 0; task < graph.task_count(); ++task) {
        const int slot = mapping.slot_of(task);
        const BoundNode* inside = allocation.inside(allocation.node_of(slot));
        node_and_die[task] = {allocation.node_of(slot),
                              inside != nullptr ? inside->die_of(allocation.place_of(slot)) : 0};
    }
    const Adjacency& rows = graph.adjacency();
    std::int64_t bytes = 0;
    for (int task = 0; task < graph.task_count(); ++task) {
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            const auto [node, die] = node_and_die[rows.neighbours[arc]];
            bytes +=
                node == node_and_die[task].first && die < node_and_die[task].second ? rows.weights[arc] : 0;
        }
    }
    return bytes;
}
} // namespace

Renumbering renumber_ranks(const TaskGraph& graph, const Allocation& allocation, const MapOptions& options) {
    const int tasks = graph.task_count();
    const int slots = allocation.slot_count();
    if (tasks > slots) {
        fail("there are {} tasks for {}", tasks, counted(slots, "rank"));
    }
    const Mapping unchanged = Mapping::launcher_order(tasks, slots);
    const Mapping mapping = map_tasks(graph, allocation, options);
    const HopCost before = hop_cost(graph, allocation, unchanged);
    const HopCost after = hop_cost(graph, allocation, mapping);
    const bool gains =
        std::tuple(after.hop_bytes, after.off_node_bytes, cross_die_bytes(graph, allocation, mapping)) <
        std::tuple(before.hop_bytes, before.off_node_bytes, cross_die_bytes(graph, allocation, unchanged));
    const auto is_quicker = [&] {
        const TimeModel model = options.time_model.value_or(TimeModel(allocation.network()));
        return predict_seconds(graph, allocation, mapping, model) <
               predict_seconds(graph, allocation, unchanged, model);
    };
    const Objective objective = objective_of(options);
    if (!gains && options.pins.empty() &&
        (objective == Objective::hops || (objective == Objective::time && !is_quicker()))) {
        return {Mapping::launcher_order(slots, slots), before, before};
    }
    std::vector<std::int32_t> old_ranks(mapping.slots().begin(), mapping.slots().end());
    std::vector<bool> taken(slots);
    for (const int slot : old_ranks) {
        taken[slot] = true;
    }
    for (int slot = 0; slot < slots; ++slot) {
        if (!taken[slot]) {
            old_ranks.push_back(slot);
        }
    }
    return {Mapping(std::move(old_ranks), slots), before, after};
}

Renumbering best_renumbering(const Renumbering& own, const TaskGraph& graph, const Allocation& allocation,
                             const MapOptions& options, const Team& rivals) {
    const int slots = allocation.slot_count();
    Proposal proposal{
        own.after.hop_bytes, rivals.member, {own.placement.slots().begin(), own.placement.slots().end()}};
    const auto mapping = [&] {
        return Mapping({proposal.placement.begin(), proposal.placement.begin() + graph.task_count()}, slots);
    };
    // Doubles that are not negative order as their bits do.
    if (objective_of(options) == Objective::time) {
        const TimeModel model = options.time_model.value_or(TimeModel(allocation.network()));
        proposal.cost = std::bit_cast<std::int64_t>(predict_seconds(graph, allocation, mapping(), model));
    } else if (objective_of(options) == Objective::congestion) {
        proposal.cost = std::bit_cast<std::int64_t>(link_cost(graph, allocation, mapping()).congestion);
    }
    rivals.keep_best(proposal);
    return {Mapping(proposal.placement, slots), own.before, hop_cost(graph, allocation, mapping())};
}
} // namespace topomgr
