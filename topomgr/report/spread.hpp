#pragma once
#include "topomgr/report/packet.hpp"
#include "topomgr/report/seating.hpp"
#include "topomgr/scoring/timeline.hpp"

namespace topomgr::report {
/// How far a placement's traffic goes: its bytes by hops, and from seat to seat.
class Spread {
public:
    /// The seating must outlive it.
    Spread(const Seating& seating, const Mapping& placement);

    [[nodiscard]] const std::vector<std::int32_t>& seat_of_rank() const { return seats_; }
    [[nodiscard]] Json describe(const Timeline& timeline, double repeats, Packet& packet) const;

private:
    struct Sums;

    void add_pair(int from, int to, double bytes, Sums& sums) const;
    void add_group(const std::vector<std::int32_t>& ranks, double bytes, int groups, Sums& sums) const;
    void add_by_hops(int from_host, int to_host, double bytes, Sums& sums) const;

    const Seating& seating_;
    std::vector<std::int32_t> seats_;
    Metric metric_;
    /// The matrix has `cells_` along a side, each of the same number of seats.
    int seats_per_cell_;
    int cells_;
};
} // namespace topomgr::report
