#include "topomgr/scoring/all_pairs.hpp"

#include <algorithm>
#include <set>

namespace topomgr {
namespace {
/// Senders whose traffic arrives by the same adapters: all of them, or those of one rail.
using Rail = std::optional<int>;

void visit_rail(ResourceGraph& graph, std::span<const Crowd> crowds, Rail rail, const LegVisitor& visit_leg,
                const NetworkVisitor& visit_network) {
    const auto sends = [&](const Crowd& crowd) { return !rail || graph.port(crowd.end).adapter == *rail; };
    const auto senders_in = [&](std::span<const Crowd> some) {
        double count = 0;
        for (const Crowd& crowd : some) {
            count += sends(crowd) ? crowd.members : 0;
        }
        return count;
    };
    const double members = members_in(crowds);
    const double senders = senders_in(crowds);
    std::vector<PortRanks> from;
    std::vector<PortRanks> to;
    for (std::span<const Crowd> rest = crowds; !rest.empty();) {
        const std::span<const Crowd> unit = first_unit(graph, rest);
        rest = rest.subspan(unit.size());
        const double members_elsewhere = members - members_in(unit);
        const double senders_elsewhere = senders - senders_in(unit);
        const std::pair first(from.size(), to.size());
        for (const Crowd& crowd : unit) {
            const Port own = graph.port(crowd.end);
            const Port arrival{own.node, rail ? graph.arrival(*rail, crowd.end) : own.adapter};
            visit_leg(crowd, true, graph.leg_in(crowd.end, arrival.adapter),
                      crowd.members * senders_elsewhere);
            to.push_back({arrival, crowd.members});
            if (sends(crowd)) {
                visit_leg(crowd, false, graph.leg_out(crowd.end), crowd.members * members_elsewhere);
                from.push_back({own, crowd.members});
            }
        }
        // The network leaves out the pairs within a node, but not those within an NVLink domain.
        if (graph.port(unit.front().end).node != graph.port(unit.back().end).node) {
            visit_network(std::span(from).subspan(first.first), std::span(to).subspan(first.second), -1);
        }
    }
    visit_network(from, to, 1);
}
} // namespace

std::vector<Crowd> crowds_of(const ResourceGraph& graph, std::vector<Endpoint> members) {
    std::ranges::sort(members, {}, [&](Endpoint end) {
        const Terminal& at = graph.terminal(end);
        return std::tuple(graph.unit(end), at.node, at.spot.device.value_or(-1), at.spot.die, end);
    });
    std::vector<Crowd> crowds;
    for (const Endpoint end : members) {
        ++(crowds.empty() || crowds.back().end != end ? crowds.emplace_back(Crowd{end, 0}) : crowds.back())
              .members;
    }
    return crowds;
}

std::span<const Crowd> first_unit(const ResourceGraph& graph, std::span<const Crowd> crowds) {
    const auto is_elsewhere = [&](const Crowd& crowd) {
        return graph.unit(crowd.end) != graph.unit(crowds[0].end);
    };
    return {crowds.begin(), std::ranges::find_if(crowds, is_elsewhere)};
}

double members_in(std::span<const Crowd> crowds) {
    double members = 0;
    for (const Crowd& crowd : crowds) {
        members += crowd.members;
    }
    return members;
}

void visit_pairs_between_units(ResourceGraph& graph, std::span<const Crowd> crowds,
                               const LegVisitor& visit_leg, const NetworkVisitor& visit_network) {
    if (first_unit(graph, crowds).size() == crowds.size()) {
        return;
    }
    std::set<Rail> rails;
    const bool joins_rails = graph.network().joins_rails();
    for (const Crowd& crowd : crowds) {
        rails.insert(joins_rails ? Rail() : graph.port(crowd.end).adapter);
    }
    for (const Rail rail : rails) {
        visit_rail(graph, crowds, rail, visit_leg, visit_network);
    }
}

void add_pairs_between_units(ResourceGraph& graph, std::span<const Crowd> crowds, double bytes,
                             std::vector<double>& loads) {
    const auto add_leg = [&](const Crowd& /*crowd*/, bool /*inwards*/, const Route& leg, double messages) {
        loads.resize(graph.size());
        for (const Use& use : leg.uses) {
            loads[use.index] += use.fraction * messages * bytes;
        }
    };
    std::vector<LinkShare> shares;
    const auto add_network = [&](std::span<const PortRanks> from, std::span<const PortRanks> to,
                                 double sign) {
        shares.clear();
        graph.network().append_all_pairs(from, to, shares);
        for (const auto& [link, messages] : shares) {
            const ResourceId id = graph.link(link);
            loads.resize(graph.size());
            loads[id] += sign * messages * bytes;
        }
    };
    visit_pairs_between_units(graph, crowds, add_leg, add_network);
}
} // namespace topomgr
