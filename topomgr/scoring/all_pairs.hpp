#pragma once
#include "topomgr/scoring/resource_graph.hpp"

#include <functional>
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

/// So many messages leave a crowd by this leg, or reach it.
using LegVisitor = std::function<void(const Crowd&, bool inwards, const Route& leg, double messages)>;
/// The network carries what Network::append_all_pairs() gives for these, times `sign`.
using NetworkVisitor =
    std::function<void(std::span<const PortRanks> from, std::span<const PortRanks> to, double sign)>;

/// The parts of a message from every member to every one in another unit, without going through those pairs.
void visit_pairs_between_units(ResourceGraph& graph, std::span<const Crowd> crowds,
                               const LegVisitor& visit_leg, const NetworkVisitor& visit_network);
/// Adds those messages, of `bytes` each, to each resource's load.
void add_pairs_between_units(ResourceGraph& graph, std::span<const Crowd> crowds, double bytes,
                             std::vector<double>& loads);
} // namespace topomgr
