#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/model/link_graph.hpp"
#include "topomgr/time_model.hpp"

#include <string>
#include <vector>

namespace topomgr {
/// What the page needs to find the route between any two of a job's nodes. paths.js reads it.
struct RouteTable {
    RouteTable(const Allocation& allocation, const LinkGraph& graph, const TimeModel& model);

    /// "grid": dimension order, with `ties`. "source": `ports` has a row for each value in `row_of_end`.
    /// "height": it has one for each level at which a route can turn. "search": there are too many routes to
    /// keep, and the page looks for a shortest one.
    std::string method;
    /// By axis and position: 1 if a message for half-way round the ring goes down.
    std::vector<std::vector<int>> ties;
    /// An *end* is a node or, where the network tells them apart, one of its adapters.
    std::vector<int> end_of_slot;
    std::vector<int> row_of_end;
    /// A row holds a route to each of the job's ends, ended by a zero byte. A route gives, for each link, 1
    /// more than its index among those that leave its vertex, in groups of 7 bits, lowest first.
    std::string ports;
};
} // namespace topomgr
