#pragma once
#include "mappers/base/room.hpp"
#include "topomgr/time_model.hpp"

namespace topomgr {
/// The time that each link needs for the traffic routed over it, kept up to date as flows come and go.
/// Changes are tentative until commit(). Nodes are numbered as in the allocation.
class LinkLoads {
public:
    LinkLoads(const Room& room, const TimeModel& model);

    /// Negative `bytes` take a flow away.
    void add_flow(int from, int to, float bytes) {
        if (end_of_node_[from] == end_of_node_[to] || bytes == 0) {
            return;
        }
        for (const Share& share : route(from, to)) {
            State& link = links_[share.link];
            touched_[touched_count_] = share.link;
            touched_count_ += link.is_touched ? 0 : 1;
            link.is_touched = true;
            link.change += bytes * share.time_per_byte;
        }
    }

    /// The largest time on any link of a route.
    [[nodiscard]] float worst_on_route(int from, int to);
    /// What the tentative changes would add to the strain, as a fraction of it. Strain is the sum of every
    /// link's time to the 8th power: a smooth stand-in for the worst one.
    [[nodiscard]] float rise() const;
    void commit();
    void discard();
    /// Returns the largest time on any link, and sums the strain afresh.
    float survey();

private:
    struct Share {
        /// Among the links met so far.
        std::int32_t link;
        float time_per_byte;
    };
    struct State {
        double time = 0;
        float change = 0;
        bool is_touched = false;
    };
    struct Route {
        std::int64_t key = -1;
        std::int32_t begin = 0;
        std::int32_t end = 0;
    };

    /// Each route is asked of the network once, and then comes from a hash table.
    std::span<const Share> route(int from, int to) {
        const std::int64_t key = std::int64_t{end_of_node_[from]} << 32 | end_of_node_[to];
        Route* entry = &entry_for(key);
        entry = entry->key == key ? entry : &learn_route(key, from, to);
        return {shares_.data() + entry->begin, shares_.data() + entry->end};
    }
    Route& entry_for(std::int64_t key) {
        const std::size_t mask = routes_.size() - 1;
        std::size_t at = (static_cast<std::uint64_t>(key) * 0x9E3779B97F4A7C15U) >> 36 & mask;
        while (routes_[at].key != key && routes_[at].key >= 0) {
            at = (at + 1) & mask;
        }
        return routes_[at];
    }
    Route& learn_route(std::int64_t key, int from, int to);
    [[nodiscard]] double strain_of(double time) const;

    const Allocation& allocation_;
    const TimeModel& model_;
    /// Nodes with one number share their routes.
    Labels end_of_node_;
    std::vector<Route> routes_;
    std::size_t route_count_ = 0;
    std::vector<Share> shares_;
    Labels index_of_link_;
    std::vector<State> links_;
    std::vector<double> rates_;
    Labels touched_{0};
    int touched_count_ = 0;
    double scale_ = 1;
    double strain_ = 0;
};
} // namespace topomgr
