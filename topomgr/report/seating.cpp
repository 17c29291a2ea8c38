#include "topomgr/report/seating.hpp"

#include <algorithm>

namespace topomgr::report {
Seating::Seating(const Allocation& nodes, std::span<const Mapping> placements) : allocation(nodes) {
    std::vector<std::pair<int, int>> seats;
    for (const Mapping& placement : placements) {
        for (const int slot : placement.slots()) {
            seats.push_back(order_of(slot));
        }
    }
    std::ranges::sort(seats);
    seats.erase(std::unique(seats.begin(), seats.end()), seats.end());
    for (const auto& [node, slot] : seats) {
        if (node_of_host.empty() || node_of_host.back() != node) {
            host_with_id_[allocation.nodes()[node]] = static_cast<int>(node_of_host.size());
            node_of_host.push_back(node);
            id_of_host.push_back(allocation.nodes()[node]);
        }
        slot_of_seat.push_back(slot);
        host_of_seat.push_back(static_cast<int>(node_of_host.size()) - 1);
    }
}

std::vector<std::int32_t> Seating::seats_of(const Mapping& placement) const {
    std::vector<std::int32_t> seats;
    for (const int slot : placement.slots()) {
        const auto seat = std::ranges::lower_bound(slot_of_seat, order_of(slot), {},
                                                   [&](int other) { return order_of(other); });
        seats.push_back(static_cast<int>(seat - slot_of_seat.begin()));
    }
    return seats;
}
} // namespace topomgr::report
