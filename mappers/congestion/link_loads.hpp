#pragma once
#include "mappers/base/graph.hpp"
#include "topomgr/scoring/resource_graph.hpp"

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace topomgr {
/// The time that each resource needs for the traffic routed over it, in each phase, kept up to date as flows
/// come and go. Changes are tentative until commit().
class LinkLoads {
public:
    /// Finding a route costs about as much as following it this many times.
    static constexpr int work_to_learn = 8;

    /// Without `has_adapters`, only the network's links count. Routes are forgotten beyond `most_shares`.
    LinkLoads(const Network& network, const TimeModel& model, int phases, bool has_adapters,
              std::size_t most_shares);

    /// The number by which flows name a terminal. They count up from 0.
    int end_at(const Terminal& terminal) { return int(graph_.endpoint(terminal)); }
    [[nodiscard]] int end_count() const { return graph_.endpoint_count(); }
    [[nodiscard]] int phase_count() const { return static_cast<int>(phases_.size()); }
    /// The resources visited so far, which measures time in a way that repeats.
    [[nodiscard]] double work() const { return static_cast<double>(work_); }

    /// Negative `bytes` take a flow away.
    void add_flow(int phase, int from, int to, float bytes) {
        if (from == to || bytes == 0) {
            return;
        }
        const std::span<const Share> shares = route(from, to);
        int count = touched_count_;
        for (const Share share : shares) {
            State& link = links_[share.first_state + phase];
            touched_[count] = share.first_state + phase;
            count += link.is_touched ? 0 : 1;
            link.is_touched = true;
            link.change += bytes * share.time_per_byte;
        }
        touched_count_ = count;
    }
    /// The largest time on a route, as a part of the phase's largest at the last survey().
    [[nodiscard]] float heat_of_route(int phase, int from, int to);

    /// What the tentative changes would add to the strain, as a fraction of it. A phase's strain is the
    /// 8-norm of its times: a smooth stand-in for the worst one.
    [[nodiscard]] float rise();
    /// Call rise() first, except before the first survey().
    void commit();
    void discard();
    /// Takes all flows away, and keeps the routes.
    void clear();
    /// Returns the sum of each phase's largest time, and sums the strain afresh.
    float survey();

private:
    static constexpr int work_to_look_up = 6;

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
    /// What a byte on one of the graph's resources is charged to: nothing, itself, or two pools.
    struct Charge {
        std::array<std::int32_t, 2> first_states{-1, -1};
        float time_per_byte = 0;
    };

    /// Each route is asked of the graph once, and then comes from a hash table.
    std::span<const Share> route(int from, int to) {
        const std::int64_t key = std::int64_t{from} << 32 | to;
        Known* entry = &entry_for(key);
        entry = entry->key == key ? entry : &learn_route(key, from, to);
        work_ += work_to_look_up + entry->end - entry->begin;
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
    Charge charge_for(const Resource& resource);
    std::int32_t add_states();
    [[nodiscard]] double strain_of(double time) const;

    ResourceGraph graph_;
    bool has_adapters_;
    std::size_t most_shares_;
    std::vector<Known> routes_;
    std::size_t route_count_ = 0;
    std::vector<Share> shares_;
    std::vector<Charge> charges_;
    /// By clique, router and direction.
    std::map<std::tuple<LinkId, LinkEnd, bool>, std::int32_t> pools_;
    std::vector<State> links_;
    Labels touched_{0};
    int touched_count_ = 0;
    std::vector<PhaseStrain> phases_;
    double scale_ = 1;
    double strain_ = 1;
    std::int64_t work_ = 0;
};
} // namespace topomgr
