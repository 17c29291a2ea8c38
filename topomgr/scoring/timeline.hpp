#pragma once
#include "topomgr/scoring/exchange.hpp"

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace topomgr {
/// What one phase does, step by step.
struct Timeline {
    /// An exchange, and how often it takes place.
    struct Entry {
        Messages messages;
        double repeats = 1;
        /// Of one repeat.
        double seconds = 0;
        std::optional<ResourceId> bottleneck = {};
        double bottleneck_bytes = 0;
        double bottleneck_busy = 0;
    };

    TimeSpent spent = {};
    /// By resource, over all entries.
    std::vector<double> loads;
    std::vector<double> busy;
    std::vector<Entry> entries;

    void add(Messages messages, const Exchange& exchange, double repeats);
};

/// Adds to a list by resource, which grows as the graph has.
void add_by_resource(std::vector<double>& sums, const std::vector<double>& more, double times);

/// One repeat of a phase, which must outlive the result. `shares_fairly` is as for exchange().
Timeline time_phase(PlacedTasks& tasks, const Phase& phase, bool shares_fairly);
/// One call, as its library would run it on these nodes.
Timeline time_mpi_call(PlacedTasks& tasks, const Collective& call, Memory memory, bool shares_fairly);
Timeline time_nccl_call(PlacedTasks& tasks, const Collective& call, Memory memory, bool shares_fairly);

/// A group's members by key_of(task), in the order of each part's first.
template <class KeyOf>
std::vector<std::vector<std::int32_t>> split_group(const Groups& groups, int group, const KeyOf& key_of) {
    std::vector<std::vector<std::int32_t>> parts;
    std::unordered_map<int, std::size_t> part_with;
    for (const int task : groups.members(group)) {
        const auto [entry, is_new] = part_with.try_emplace(key_of(task), parts.size());
        (is_new ? parts.emplace_back() : parts[entry->second]).push_back(task);
    }
    return parts;
}
} // namespace topomgr
