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
} // namespace topomgr
