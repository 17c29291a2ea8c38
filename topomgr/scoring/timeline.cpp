#include "topomgr/scoring/timeline.hpp"

namespace topomgr {
void add_by_resource(std::vector<double>& sums, const std::vector<double>& more, double times) {
    sums.resize(std::max(sums.size(), more.size()));
    for (std::size_t id = 0; id < more.size(); ++id) {
        sums[id] += times * more[id];
    }
}

void Timeline::add(Messages messages, const Exchange& exchange, double repeats) {
    spent.add(exchange.spent, repeats);
    add_by_resource(loads, exchange.loads, repeats);
    add_by_resource(busy, exchange.busy, repeats);
    Entry& entry = entries.emplace_back(
        Entry{std::move(messages), repeats, exchange.spent.seconds(), exchange.bottleneck});
    if (entry.bottleneck) {
        entry.bottleneck_bytes = exchange.loads[*entry.bottleneck];
        entry.bottleneck_busy = exchange.busy[*entry.bottleneck];
    }
}

Timeline time_phase(PlacedTasks& tasks, const Phase& phase, bool shares_fairly) {
    const Memory memory = phase.memory;
    if (const auto* call = std::get_if<Collective>(&phase.work)) {
        // NCCL's choice of algorithm, and so its loads, rest on the times.
        return call->library == Library::nccl ? time_nccl_call(tasks, *call, memory, true)
                                              : time_mpi_call(tasks, *call, memory, shares_fairly);
    }
    Timeline timeline;
    if (const auto* graph = std::get_if<TaskGraph>(&phase.work)) {
        const Software& software =
            tasks.software(tasks.ends(memory).are_on_gpus ? Transport::gpu : Transport::host);
        const Messages messages{
            .memory = memory, .graph = graph, .unit_bytes = static_cast<double>(phase.unit_bytes)};
        timeline.add(messages, exchange(tasks, software, messages, shares_fairly), 1);
    } else {
        timeline.spent[Limit::node] = std::get<Computation>(phase.work).seconds;
    }
    return timeline;
}
} // namespace topomgr
