#include "mappers/congestion/flows.hpp"

#include "topomgr/support/buckets.hpp"

namespace topomgr {
Flows::Flows(std::span<const TaskGraph> phases) : phases_(static_cast<int>(phases.size())) {
    std::size_t count = 0;
    for (const TaskGraph& graph : phases) {
        count += graph.adjacency().neighbours.size();
    }
    ties_.reserve(count);
    for (int task = 0; task < phases.front().task_count(); ++task) {
        for (int phase = 0; phase < phases_; ++phase) {
            const TaskGraph& graph = phases[phase];
            const Adjacency& rows = graph.adjacency();
            for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
                const std::int64_t sent = graph.sent()[arc];
                const std::int64_t back = rows.weights[arc] - (graph.is_directed() ? sent : 0);
                ties_.push_back(
                    {rows.neighbours[arc], phase, static_cast<float>(sent), static_cast<float>(back)});
            }
        }
        first_.push_back(ties_.size());
    }
}

Flows::Flows(const Flows& fine, const Labels& group_of, int groups) : phases_(fine.phases_) {
    const Buckets members(group_of, groups);
    // One past the tie's position, by group and phase.
    std::vector<std::size_t> known(std::size_t(groups) * phases_, 0);
    for (int group = 0; group < groups; ++group) {
        for (const int vertex : members[group]) {
            for (const Tie& tie : fine[vertex]) {
                const int other = group_of[tie.other];
                if (other == group) {
                    continue;
                }
                std::size_t& after = known[std::size_t(other) * phases_ + tie.phase];
                if (after <= first_.back()) {
                    ties_.push_back({other, tie.phase, 0, 0});
                    after = ties_.size();
                }
                ties_[after - 1].sent += tie.sent;
                ties_[after - 1].received += tie.received;
            }
        }
        first_.push_back(ties_.size());
    }
}
} // namespace topomgr
