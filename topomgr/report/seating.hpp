#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/mapping.hpp"

#include <span>
#include <unordered_map>
#include <vector>

namespace topomgr::report {
/// The part of an allocation that the page shows. A *seat* is a slot that holds a rank in any placement, and
/// a *host* is a node with a seat. Seats are numbered host by host.
class Seating {
public:
    /// The allocation must outlive it.
    Seating(const Allocation& nodes, std::span<const Mapping> placements);

    [[nodiscard]] int host_of(NodeId id) const { return host_with_id_.at(id); }
    [[nodiscard]] const BoundNode* inside(NodeId id) const {
        return allocation.inside(node_of_host[host_of(id)]);
    }
    /// By rank.
    [[nodiscard]] std::vector<std::int32_t> seats_of(const Mapping& placement) const;

    const Allocation& allocation;
    std::vector<std::int32_t> slot_of_seat;
    std::vector<std::int32_t> host_of_seat;
    /// Positions in the allocation.
    std::vector<std::int32_t> node_of_host;
    std::vector<NodeId> id_of_host;

private:
    [[nodiscard]] std::pair<int, int> order_of(int slot) const { return {allocation.node_of(slot), slot}; }

    std::unordered_map<NodeId, int> host_with_id_;
};
} // namespace topomgr::report
