#include "mappers/base/problem.hpp"

#include "mappers/base/compact_nodes.hpp"
#include "mappers/base/slots.hpp"
#include "topomgr/model/mapping_fit.hpp"
#include "topomgr/model/slot_capacity.hpp"
#include "topomgr/support/checked.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>

namespace topomgr {
namespace {
bool shares_slots(const TaskGraph& tasks, const Allocation& allocation) {
    return tasks.task_count() > allocation.slot_count();
}

Load load_of(const TaskGraph& tasks, const Allocation& allocation, int task) {
    return shares_slots(tasks, allocation) && !tasks.loads().empty() ? tasks.loads()[task] : 1;
}

/// The end of a refusal: the imbalance that packing the heaviest task first into the emptiest slot needs.
std::string imbalance_advice(const TaskGraph& tasks, int slots) {
    std::vector<Load> loads(tasks.loads().begin(), tasks.loads().end());
    loads.resize(tasks.task_count(), 1);
    std::sort(loads.rbegin(), loads.rend());
    std::priority_queue held(std::greater<>{}, std::vector<Load>(slots, 0));
    Load fullest = 0;
    for (const Load load : loads) {
        fullest = std::max(fullest, held.top() + load);
        held.push(held.top() + load);
        held.pop();
    }
    const auto even = static_cast<double>(slot_capacity(tasks.task_count(), slots, tasks.loads(), 0));
    const double hundredths = std::floor(100 * (static_cast<double>(fullest) - even) / even) + 1;
    return fmt::format("allow more imbalance: {:.2f} fits these loads", hundredths / 100);
}

void check_options(const TaskGraph& tasks, const Allocation& allocation, const MapOptions& options) {
    if (options.threads < 0 || options.migration_cost < 0 || !(options.time_limit >= 0)) {
        fail("the threads, the migration cost and the time limit cannot be negative");
    }
    const Team& team = options.team;
    if (team.member < 0 || team.member >= team.size || (team.size > 1 && !team.keep_best)) {
        fail("a team needs a member from 0 to its size - 1 and a keep_best function, got member {} of {}",
             team.member, team.size);
    }
    if (options.migration_cost > 0 && objective_of(options) != Objective::hops) {
        fail("a migration cost is in hop-bytes, so it needs the hops objective");
    }
    if (options.migration_cost > 0 && !options.current) {
        fail("a migration cost needs the placement to migrate from (--mapping)");
    }
    if (options.current) {
        require_mapping_fits(*options.current, allocation, tasks.task_count());
    }
}

void check_pins(const TaskGraph& tasks, const Allocation& allocation, const std::vector<Pin>& pins,
                int slot_limit, Load capacity) {
    std::map<int, int> slot_of_task;
    std::map<int, Load> held;
    for (const Pin& pin : pins) {
        if (pin.task < 0 || pin.task >= tasks.task_count() || pin.slot < 0 || pin.slot >= slot_limit) {
            fail("cannot pin task {} to slot {}: there are tasks 0..{} and slots 0..{}", pin.task, pin.slot,
                 tasks.task_count() - 1, slot_limit - 1);
        }
        const auto [entry, is_new] = slot_of_task.emplace(pin.task, pin.slot);
        if (entry->second != pin.slot) {
            fail("task {} is pinned to both slot {} and slot {}", pin.task, entry->second, pin.slot);
        }
        if (is_new && (held[pin.slot] += load_of(tasks, allocation, pin.task)) > capacity) {
            fail("the tasks pinned to slot {} pass its capacity of {}", pin.slot, capacity);
        }
    }
}

/// What a slot can really hold, and how much of that to keep in reserve for packing.
std::pair<Load, Load> usable_capacity(const TaskGraph& tasks, const Allocation& allocation, Load capacity) {
    std::vector<Load> loads(tasks.loads().begin(), tasks.loads().end());
    std::erase(loads, 0);
    if (loads.empty() || !shares_slots(tasks, allocation)) {
        return {capacity, 0};
    }
    const Load unit = common_unit(loads);
    const Load usable = capacity - capacity % unit;
    const Load slack =
        usable - std::accumulate(loads.begin(), loads.end(), Load{0}) / allocation.slot_count() - 1;
    const auto light = loads.begin() + std::ssize(loads) / 10;
    std::nth_element(loads.begin(), light, loads.end());
    return {usable, std::clamp<Load>(slack / 2, 0, *light - unit)};
}

Room make_room(const TaskGraph& tasks, const Allocation& allocation, const Metric& metric,
               const MapOptions& options, int slot_limit, Problem::Extent extent, Labels nodes) {
    check_options(tasks, allocation, options);
    const Load capacity =
        slot_capacity(tasks.task_count(), allocation.slot_count(), tasks.loads(), options.imbalance);
    checked_multiply(capacity, 2 * std::int64_t{allocation.slot_count()}, "the slots' capacity");
    check_pins(tasks, allocation, options.pins, slot_limit, capacity);
    for (int task = 0; task < std::ssize(tasks.loads()); ++task) {
        if (load_of(tasks, allocation, task) > capacity) {
            fail("task {} has a load of {}, but a slot holds at most {}; {}", task, tasks.loads()[task],
                 capacity, imbalance_advice(tasks, allocation.slot_count()));
        }
    }
    if (nodes.empty() && extent == Problem::Extent::compact && slot_limit > tasks.task_count()) {
        for (const Pin& pin : options.pins) {
            nodes.push_back(allocation.node_of(pin.slot));
        }
        const bool stays = options.migration_cost > 0 ||
                           (options.mapper == "refine" && (options.current || options.pins.empty()));
        for (int task = 0; task < tasks.task_count() && stays; ++task) {
            nodes.push_back(allocation.node_of(options.current ? options.current->slot_of(task) : task));
        }
        nodes = compact_nodes(allocation, metric, tasks.task_count(), nodes);
    } else if (nodes.empty()) {
        for (int node = 0; node < allocation.node_count() && allocation.slot_at(node, 0) < slot_limit;
             ++node) {
            nodes.push_back(node);
        }
    }
    const auto [usable, reserve] = usable_capacity(tasks, allocation, capacity);
    Room room(allocation, metric, std::move(nodes), slot_limit, usable, reserve);
    if (shares_slots(tasks, allocation) && tasks.loads().empty() && options.pins.empty()) {
        room.share_evenly(tasks.task_count(), options.imbalance);
    }
    return room;
}

Graph make_graph(const TaskGraph& tasks, const Room& room, const MapOptions& options) {
    const Adjacency& rows = tasks.adjacency();
    Graph graph;
    graph.first = rows.offsets;
    graph.arcs.resize(rows.weights.size());
    for (std::size_t arc = 0; arc < graph.arcs.size(); ++arc) {
        graph.arcs[arc] = {rows.neighbours[arc], static_cast<float>(rows.weights[arc])};
    }
    graph.loads.assign(tasks.task_count(), 1);
    if (shares_slots(tasks, room.allocation)) {
        std::copy(tasks.loads().begin(), tasks.loads().end(), graph.loads.begin());
    }
    if (options.migration_cost > 0 || !options.pins.empty()) {
        graph.anchors.resize(tasks.task_count());
    }
    for (int task = 0; task < tasks.task_count() && options.migration_cost > 0; ++task) {
        graph.anchors[task] = {room.site_of_slot(options.current->slot_of(task)),
                               static_cast<float>(options.migration_cost)};
    }
    for (const Pin& pin : options.pins) {
        graph.anchors[pin.task] = {room.site_of_slot(pin.slot), Anchor::pinned};
    }
    return graph;
}
} // namespace

Problem::Problem(const TaskGraph& traffic, const Allocation& allocation, const Metric& metric,
                 const MapOptions& settings, Extent extent, Labels nodes)
    : tasks(traffic), options(settings),
      slot_limit(options.launcher_slots_only ? std::min(tasks.task_count(), allocation.slot_count())
                                             : allocation.slot_count()),
      room(make_room(tasks, allocation, metric, options, slot_limit, extent, std::move(nodes))),
      graph(make_graph(tasks, room, options)) {}

Points Problem::points() const {
    Points columns(tasks.dimensions());
    // Relative to the first task, so that a large offset does not use up a float's digits.
    const std::span<const double> rows = tasks.coordinates();
    for (std::size_t i = 0; i < rows.size(); ++i) {
        columns[i % columns.size()].push_back(
            static_cast<float>(std::clamp(rows[i] - rows[i % columns.size()], -1e30, 1e30)));
    }
    return columns;
}

std::optional<Labels> Problem::sites_of(const Mapping& mapping) const {
    Labels site_of(mapping.task_count());
    for (int task = 0; task < mapping.task_count(); ++task) {
        if ((site_of[task] = room.site_of_slot(mapping.slot_of(task))) < 0) {
            return std::nullopt;
        }
    }
    return site_of;
}

Labels Problem::slots_for(const Labels& site_of, std::span<const std::int32_t> wished) const {
    if (wished.empty() && options.migration_cost > 0) {
        wished = options.current->slots();
    }
    Labels wishes(wished.begin(), wished.end());
    std::replace_if(
        wishes.begin(), wishes.end(), [&](int slot) { return slot >= slot_limit; }, -1);
    for (const Pin& pin : options.pins) {
        wishes.resize(tasks.task_count(), -1);
        wishes[pin.task] = pin.slot;
    }
    std::optional<Labels> slots = assign_slots(room, graph, site_of, wishes);
    if (!slots) {
        fail(
            "found no way to pack the loads into {} slots of capacity {}; {}", room.allocation.slot_count(),
            slot_capacity(tasks.task_count(), room.allocation.slot_count(), tasks.loads(), options.imbalance),
            options.pins.empty() ? imbalance_advice(tasks, room.allocation.slot_count())
                                 : "allow more imbalance, or pin fewer tasks");
    }
    return std::move(*slots);
}

bool Problem::allows(const Mapping& mapping) const {
    in_context("a mapper's result",
               [&] { require_mapping_fits(mapping, room.allocation, tasks.task_count()); });
    std::vector<Load> held(mapping.slot_count(), 0);
    for (int task = 0; task < mapping.task_count(); ++task) {
        const int slot = mapping.slot_of(task);
        if (slot >= slot_limit || (held[slot] += graph.loads[task]) > room.slot_capacity) {
            return false;
        }
    }
    return std::all_of(options.pins.begin(), options.pins.end(),
                       [&](const Pin& pin) { return mapping.slot_of(pin.task) == pin.slot; });
}
} // namespace topomgr
