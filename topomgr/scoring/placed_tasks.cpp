#include "topomgr/scoring/placed_tasks.hpp"

#include "topomgr/model/mapping_fit.hpp"

namespace topomgr {
PlacedTasks::PlacedTasks(int tasks, const Allocation& nodes, const Mapping& slots, const TimeModel& model)
    : allocation(nodes), mapping(slots), graph(nodes.network(), model),
      distance_bias(model.value("distance_bias")) {
    require_mapping_fits(mapping, allocation, tasks);
}

const PlacedTasks::Ends& PlacedTasks::ends(Memory memory) {
    std::optional<Ends>& known = ends_[int(memory)];
    if (!known) {
        Ends found{std::vector<Endpoint>(mapping.task_count())};
        for (int task = 0; task < mapping.task_count(); ++task) {
            const Terminal terminal = terminal_of(allocation, mapping.slot_of(task), memory);
            found.of_task[task] = graph.endpoint(terminal);
            found.are_on_gpus |= terminal.spot.device.has_value();
        }
        known = std::move(found);
    }
    return *known;
}

const Software& PlacedTasks::software(Transport transport) {
    std::optional<Software>& known = software_[int(transport)];
    return known ? *known : known.emplace(graph.model(), transport);
}
} // namespace topomgr
