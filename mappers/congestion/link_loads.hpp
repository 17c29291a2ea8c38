#pragma once
#include "mappers/base/room.hpp"
#include "topomgr/scoring/resource_graph.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace topomgr {
/// The time that each resource between nodes needs for the traffic routed over it, in each phase, kept up to
/// date as flows come and go. Changes are tentative until commit(). Nodes are numbered as in the allocation.
class LinkLoads {
public:
    /// Without `has_adapters`, only the network's links count.
    LinkLoads(const Room& room, const TimeModel& model, int phases, bool has_adapters);

    /// Negative `bytes` take a flow away.
    void add_flow(int phase, int from, int to, float bytes) {
        if (end_of_node_[from] == end_of_node_[to] || bytes == 0) {
            return;
        }
        for (const Share& share : route(from, to)) {
            State& link = links_[share.first_state + phase];
            touched_[touched_count_] = share.first_state + phase;
            touched_count_ += link.is_touched ? 0 : 1;
            link.is_touched = true;
            link.change += bytes * share.time_per_byte;
        }
    }
    /// The largest time on a route, as a part of the phase's largest at the last survey().
    [[nodiscard]] float heat_of_route(int phase, int from, int to);

    /// What the tentative changes would add to the strain, as a fraction of it. A phase's strain is the
    /// 8-norm of its times: a smooth stand-in for the worst one.
    [[nodiscard]] float rise();
    /// Call rise() first, except before the first survey().
    void commit();
    void discard();
    /// Returns the sum of each phase's largest time, and sums the strain afresh.
    float survey();

private:
    struct Share {
        /// The resource's state in the first phase; the other phases' follow.
        std::int32_t first_state;
        float time_per_byte;
    };
    struct State {
        double time = 0;
        float change = 0;
        bool is_touched = false;
        std::uint8_t phase = 0;
    };
    struct Known {
        std::int64_t key = -1;
        std::int32_t begin = 0;
        std::int32_t end = 0;
    };
    struct PhaseStrain {
        double worst = 0;
        /// Of the scaled times' 8th powers.
        double sum = 0;
        double change = 0;
    };

    /// Each route is asked of the graph once, and then comes from a hash table.
    std::span<const Share> route(int from, int to) {
        const std::int64_t key = std::int64_t{end_of_node_[from]} << 32 | end_of_node_[to];
        Known* entry = &entry_for(key);
        entry = entry->key == key ? entry : &learn_route(key, from, to);
        return {shares_.data() + entry->begin, shares_.data() + entry->end};
    }
    Known& entry_for(std::int64_t key) {
        const std::size_t mask = routes_.size() - 1;
        std::size_t at = (static_cast<std::uint64_t>(key) * 0x9E3779B97F4A7C15U) >> 36 & mask;
        while (routes_[at].key != key && routes_[at].key >= 0) {
            at = (at + 1) & mask;
        }
        return routes_[at];
    }
    Known& learn_route(std::int64_t key, int from, int to);
    [[nodiscard]] double strain_of(double time) const;

    const Allocation& allocation_;
    ResourceGraph graph_;
    bool has_adapters_;
    /// Nodes with one number share their routes.
    Labels end_of_node_;
    std::vector<Known> routes_;
    std::size_t route_count_ = 0;
    std::vector<Share> shares_;
    std::vector<State> links_;
    Labels touched_{0};
    int touched_count_ = 0;
    std::vector<PhaseStrain> phases_;
    double scale_ = 1;
    double strain_ = 1;
};
} // namespace topomgr
