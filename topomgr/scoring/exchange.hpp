#pragma once
#include "topomgr/scoring/placed_tasks.hpp"
#include "topomgr/traffic/algorithms.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <vector>

namespace topomgr {
/// Messages among tasks that all start together: those of a graph, or else of a round.
struct Messages {
    Memory memory = Memory::gpu_if_any;
    const TaskGraph* graph = nullptr;
    /// Its sends are between tasks, and its `to_each` goes within the groups.
    Round round = {};
    Groups groups = {};
    /// As in Phase.
    double unit_bytes = 1;

    /// Calls visit(from, to, bytes, count) for the graph's arcs or the round's sends.
    template <class Visit>
    void for_each_send(const Visit& visit) const {
        for (const Edge& send : round.sends) {
            visit(send.from, send.to, send.weight, std::int64_t{1});
        }
        for (int task = 0; graph != nullptr && task < graph->task_count(); ++task) {
            for_each_send_of(task, visit);
        }
    }
    template <class Visit>
    void for_each_send_of(int task, const Visit& visit) const {
        const Adjacency& rows = graph->adjacency();
        const std::span<const std::int64_t> sent = graph->sent();
        const std::span<const std::int64_t> counts = graph->message_counts();
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            if (sent[arc] > 0) {
                visit(task, rows.neighbours[arc], sent[arc], counts.empty() ? 1 : counts[arc]);
            }
        }
    }
};

/// Seconds, by what they go to.
struct TimeSpent : std::array<double, limit_names.size()> {
    double& operator[](Limit limit) { return data()[int(limit)]; }
    [[nodiscard]] double seconds() const { return std::accumulate(begin(), end(), 0.0); }
    [[nodiscard]] Limit largest_part() const { return Limit(std::max_element(begin(), end()) - begin()); }
    void add(const TimeSpent& more, double times) {
        std::transform(begin(), end(), more.begin(), begin(),
                       [&](double a, double b) { return a + times * b; });
    }
};

/// What becomes of messages that start together.
struct Exchange {
    TimeSpent spent = {};
    /// By resource: its bytes, and how long they keep it busy. Later resources have none.
    std::vector<double> loads;
    std::vector<double> busy;
    /// The busiest, and of those the last to be reached; empty if nothing limited is crossed.
    std::optional<ResourceId> bottleneck;
    /// Over the routes within a unit, and over those between units.
    double mean_local_latency = 0;
    double mean_remote_latency = 0;
};

/// Each message waits for its overhead and latencies, and then shares what it crosses fairly with the others.
/// Without `shares_fairly`, the time is only that of the busiest resource, rank or message.
Exchange exchange(PlacedTasks& tasks, const Software& software, const Messages& messages, bool shares_fairly);
} // namespace topomgr
