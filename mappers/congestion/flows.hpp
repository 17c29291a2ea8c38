#pragma once
#include "mappers/base/graph.hpp"
#include "topomgr/task_graph.hpp"

namespace topomgr {
/// What each vertex sends to each neighbour and gets from it, phase by phase.
class Flows {
public:
    struct Tie {
        std::int32_t other;
        std::int32_t phase;
        float sent;
        float received;
    };

    /// The phases have the same tasks.
    explicit Flows(std::span<const TaskGraph> phases);
    /// The flows between groups of another's vertices.
    Flows(const Flows& fine, const Labels& group_of, int groups);

    [[nodiscard]] std::span<const Tie> operator[](int vertex) const {
        return {ties_.data() + first_[vertex], ties_.data() + first_[vertex + 1]};
    }

private:
    int phases_;
    std::vector<std::size_t> first_{0};
    std::vector<Tie> ties_;
};
} // namespace topomgr
