#pragma once
#include "topomgr/scoring/resource_graph.hpp"

#include <span>
#include <vector>

namespace topomgr {
/// So many of a group's members are at one end point.
struct Crowd {
    Endpoint end;
    double members;
};

/// The members by end point, with those of a unit side by side, in an order that the members' own does not
/// change.
std::vector<Crowd> crowds_of(const ResourceGraph& graph, std::vector<Endpoint> members);
/// The first crowds, up to the first in another unit.
std::span<const Crowd> first_unit(const ResourceGraph& graph, std::span<const Crowd> crowds);
double members_in(std::span<const Crowd> crowds);

/// Adds to each resource's load the bytes that every member sends to every one in another unit, without
/// going through those pairs.
void add_pairs_between_units(ResourceGraph& graph, std::span<const Crowd> crowds, double bytes,
                             std::vector<double>& loads);
} // namespace topomgr
