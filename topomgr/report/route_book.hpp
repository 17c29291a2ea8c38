#pragma once
#include "topomgr/report/catalog.hpp"

#include <span>

namespace topomgr::report {
/// The routes that the page can show, as a resource graph gives them. The page finds none itself.
///
/// A route is a *way* through the hosts at its ends, which alike hosts share, and a *trail* of links. A trail
/// is an earlier one and one more link, so routes that start alike are stored once. Trail 0 is empty.
class RouteBook {
public:
    struct Entry {
        /// -1 where there is no route.
        std::int32_t way = -1;
        /// The links that carry it, each with its share.
        std::int32_t shares = 0;
        /// The links that `topomgr path` lists.
        std::int32_t steps = 0;
    };

    RouteBook() { extend(0, -1, 0); }

    Entry add(ResourceKeys& keys, Endpoint from, Endpoint to);
    /// A piece of a route, which has no steps. It is on the receiver's host if it leads `inwards`.
    Entry add_piece(ResourceKeys& keys, std::span<const Use> uses, bool inwards);
    /// The routes between all seats. Null if they are too many.
    Json add_all(Catalog& catalog, const TimeModel& model, Packet& packet);

    [[nodiscard]] Json describe(Packet& packet) const;
    static Json describe(std::span<const Entry> entries, Packet& packet);

private:
    /// All that a way depends on at one end.
    using EndKind = std::tuple<const BoundNode*, const NodeLayout*, int, int, int, int, int>;

    int kind_of(const ResourceKeys& keys, Endpoint end);
    int extend(int trail, int link, double share) { return trails_[{trail, link, shares_[share]}]; }
    int trail_of(ResourceKeys& keys, std::span<const Use> uses);

    Numbering<EndKind> end_kinds_;
    std::map<std::tuple<int, int, bool, bool, bool>, int> way_between_;
    std::map<std::string, int> piece_with_;
    Json ways_ = Json::array();
    Numbering<double> shares_;
    Numbering<std::tuple<int, int, int>> trails_;
};
} // namespace topomgr::report
