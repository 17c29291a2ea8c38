#pragma once
#include "topomgr/export.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace topomgr {
struct Edge {
    std::int32_t from = 0;
    std::int32_t to = 0;
    /// Bytes; never negative.
    std::int64_t weight = 1;
};

/// Compressed sparse rows: task t's arcs are offsets[t] to offsets[t + 1] - 1.
struct Adjacency {
    std::vector<std::int32_t> offsets{0};
    std::vector<std::int32_t> neighbours;
    std::vector<std::int64_t> weights;
};

/// Who talks to whom, and how much. Immutable, and cheap to copy.
///
/// Every factory adds up repeated edges, drops self edges and edges of weight 0, and throws InputError for a
/// task out of range, a negative weight or a total beyond 63 bits.
class TOPOMGR_API TaskGraph {
public:
    /// Directed traffic: a pair weighs the sum of its two directions, and links are loaded as sent.
    static TaskGraph from_sends(int tasks, std::span<const Edge> sends);
    /// Undirected edges: each counts once, and loads links in both directions.
    static TaskGraph from_edges(int tasks, std::span<const Edge> edges);
    /// Undirected edges listed from either end or, with equal weights, from both.
    static TaskGraph from_adjacency(Adjacency rows);

    /// A copy with a load per task, none negative. Loads matter only when tasks outnumber slots.
    [[nodiscard]] TaskGraph with_loads(std::vector<std::int64_t> loads) const;
    /// A copy with a position per task: one row of `dimensions` finite numbers each.
    [[nodiscard]] TaskGraph with_coordinates(int dimensions, std::vector<double> coordinates) const;
    /// A copy that knows how many messages carry its bytes: each edge's weight is a number of messages, and
    /// repeated edges add up. An arc that sends bytes has at least one message, and any other has none.
    [[nodiscard]] TaskGraph with_message_counts(std::span<const Edge> counts) const;
    /// A copy with silent tasks of load 1 added at the end, up to `tasks` in all.
    [[nodiscard]] TaskGraph with_task_count(int tasks) const;

    [[nodiscard]] int task_count() const { return static_cast<int>(rows_->offsets.size()) - 1; }
    [[nodiscard]] std::int64_t edge_count() const { return std::ssize(rows_->neighbours) / 2; }
    /// The sum over pairs.
    [[nodiscard]] std::int64_t total_weight() const { return total_weight_; }
    /// Symmetric, with ascending neighbours; an arc's weight is its pair's.
    [[nodiscard]] const Adjacency& adjacency() const { return *rows_; }
    /// For each arc, the bytes that travel from its row's task to the neighbour.
    [[nodiscard]] std::span<const std::int64_t> sent() const { return sent_ ? *sent_ : rows_->weights; }
    [[nodiscard]] bool is_directed() const { return sent_ != nullptr; }
    /// For each arc, the messages that carry sent(). Empty where the traffic does not count them.
    [[nodiscard]] std::span<const std::int64_t> message_counts() const;
    /// Empty when every load is 1.
    [[nodiscard]] std::span<const std::int64_t> loads() const;
    /// 0 without coordinates.
    [[nodiscard]] int dimensions() const { return dimensions_; }
    [[nodiscard]] std::span<const double> coordinates() const;

private:
    TOPOMGR_LOCAL explicit TaskGraph(Adjacency symmetric_rows);

    std::shared_ptr<const Adjacency> rows_;
    std::shared_ptr<const std::vector<std::int64_t>> sent_;
    std::shared_ptr<const std::vector<std::int64_t>> message_counts_;
    std::shared_ptr<const std::vector<std::int64_t>> loads_;
    std::shared_ptr<const std::vector<double>> coordinates_;
    std::int64_t total_weight_ = 0;
    int dimensions_ = 0;
};
} // namespace topomgr
