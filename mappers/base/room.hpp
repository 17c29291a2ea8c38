#pragma once
#include "mappers/base/sites.hpp"
#include "topomgr/mapper.hpp"
#include "topomgr/model/slot_capacity.hpp"

namespace topomgr {
/// The part of an allocation that a mapping may use.
struct Room {
    /// `used` holds the allocation's nodes that are offered. Slots from `slot_limit` on are not. Sites leave
    /// `reserve` unused for each slot of a node but one, because uneven loads never pack them all to the
    /// brim.
    Room(const Allocation& allocation, const Metric& metric, Labels used, int slot_limit,
         Load capacity_of_slot, Load reserve);

    /// Rounding a slot's share up can double it. This holds each site to its own share of the load, rounded
    /// once.
    void share_evenly(Load total, double imbalance);

    const Allocation& allocation;
    Load slot_capacity;
    Labels nodes;
    /// For each of `nodes`: its first so many places are offered.
    Labels places;
    Sites sites;
    std::vector<Load> capacities;
    /// For every node of the allocation; -1 where it is not offered.
    Labels site_of_node;

    [[nodiscard]] int site_of_slot(int slot) const { return site_of_node[allocation.node_of(slot)]; }
    /// All that are offered, node by node.
    [[nodiscard]] Labels slots() const {
        Labels all;
        for (int index = 0; index < std::ssize(nodes); ++index) {
            append_slots(index, all);
        }
        return all;
    }
    /// Those offered on nodes[index].
    void append_slots(int index, Labels& slots) const {
        for (int place = 0; place < places[index]; ++place) {
            slots.push_back(allocation.slot_at(nodes[index], place));
        }
    }
};

} // namespace topomgr
