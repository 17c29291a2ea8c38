#include "platforms/networks/fabric/routing.hpp"

#include "platforms/networks/base/tally.hpp"
#include "topomgr/model/share_sums.hpp"
#include "topomgr/support/fail.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace topomgr {
namespace {
using Arc = SwitchGraph::Arc;

} // namespace

Routing::Routing(const Wiring& wiring) : wiring_(wiring), graph_(wiring), ids_(wiring) {
    if (std::ranges::any_of(wiring.switches, [](const auto& at) { return !at.forwarding.empty(); })) {
        index_ports();
    }
}

void Routing::index_ports() {
    link_at_port_.resize(wiring_.switches.size());
    const auto plug = [&](int at, int number, LinkId id) {
        std::vector<int>& links = link_at_port_[at];
        links.resize(std::max<std::size_t>(links.size(), number + 1), -1);
        links[number] = int(id);
    };
    for (int id = 0; id < std::ssize(wiring_.cables); ++id) {
        plug(wiring_.cables[id].from, wiring_.cables[id].from_port, LinkId{2 * id});
        plug(wiring_.cables[id].to, wiring_.cables[id].to_port, LinkId{2 * id + 1});
    }
    for (int id = 0; id < ids_.adapter_count(); ++id) {
        plug(ids_.switch_of(id), ids_.adapter(id).switch_port, ids_.downlink(id));
    }
}

void Routing::refuse_route(NodeId from, NodeId to, const std::string& cause) const {
    fail("no route from {} to {}: {}", quoted(wiring_.hosts[int(from)].name),
         quoted(wiring_.hosts[int(to)].name), cause);
}

/// Cables between the switches of their nearest adapters.
int Routing::switch_distance(NodeId from, NodeId to) const {
    int best = SwitchGraph::unreachable;
    for (const int goal : ids_.switches_of(to)) {
        const auto distance = graph_.distance_to(goal);
        for (const int start : ids_.switches_of(from)) {
            best = std::min(best, distance(start));
        }
    }
    if (best == SwitchGraph::unreachable) {
        const auto leaf = [&](NodeId node) {
            return quoted(wiring_.switches[ids_.switches_of(node)[0]].name);
        };
        refuse_route(from, to, fmt::format("nothing joins their switches, {} and {}", leaf(from), leaf(to)));
    }
    return best;
}

/// Each of the sender's adapters that is nearest to the receiver, with the receiver's adapter for it: the one
/// in the same position if that is as near. Adapters that cannot reach each other give way to any that can.
/// Valid until this thread's next call.
std::span<const Routing::Rail> Routing::nearest_rails(Port from, Port to) const {
    thread_local std::vector<Rail> rails;
    rails.clear();
    const std::span<const int> starts = ids_.switches_of(from.node);
    const std::span<const int> goals = ids_.switches_of(to.node);
    const auto allows = [](Port port, int adapter) {
        return port.adapter == Port::any_adapter || port.adapter == adapter;
    };
    const int choices = static_cast<int>(goals.size());
    int best = SwitchGraph::unreachable - 1;
    for (int out = 0; out < std::ssize(starts); ++out) {
        for (int step = 0; step < choices && allows(from, out); ++step) {
            const int in = (out + step) % choices;
            const int distance = allows(to, in) ? graph_.distance_to(goals[in])(starts[out]) : INT32_MAX;
            const Rail rail{ids_.first_adapter(from.node) + out, ids_.first_adapter(to.node) + in};
            if (distance < best) {
                best = distance;
                rails.assign(1, rail);
            } else if (distance == best && (rails.empty() || rails.back().out != rail.out)) {
                rails.push_back(rail);
            }
        }
    }
    if (rails.empty()) {
        // This throws if no adapters will do.
        static_cast<void>(switch_distance(from.node, to.node));
        return nearest_rails(to.adapter == Port::any_adapter ? Port{from.node} : from, {to.node});
    }
    return rails;
}

/// The arcs that lead one cable nearer. Valid until this thread's next call.
std::span<const Arc> Routing::arcs_towards(const SwitchGraph::DistanceTo& distance, int at) const {
    thread_local std::vector<Arc> nearer;
    const std::span<const Arc> all = graph_.arcs(at);
    nearer.resize(std::max(nearer.size(), all.size()));
    const int here = distance(at);
    std::size_t count = 0;
    for (const Arc arc : all) {
        nearer[count] = arc;
        count += distance(arc.to) < here ? 1 : 0;
    }
    return {nearer.data(), count};
}

template <class Visit>
void Routing::follow(Rail rail, Visit visit) const {
    if (wiring_.counts_host_links) {
        visit(ids_.uplink(rail.out));
    }
    if (follows_tables()) {
        follow_tables(rail, visit);
    } else {
        const int goal = ids_.switch_of(rail.in);
        const auto distance = graph_.distance_to(goal);
        std::size_t choice = int(ids_.host_of(rail.in));
        for (int at = ids_.switch_of(rail.out); at != goal;) {
            const std::span<const Arc> nearer = arcs_towards(distance, at);
            visit(nearer[choice % nearer.size()].link);
            at = nearer[choice % nearer.size()].to;
            choice /= nearer.size();
        }
    }
    if (wiring_.counts_host_links) {
        visit(ids_.downlink(rail.in));
    }
}

template <class Visit>
void Routing::follow_tables(Rail rail, Visit& visit) const {
    const std::size_t address = ids_.adapter(rail.in).address;
    int at = ids_.switch_of(rail.out);
    const auto refuse = [&](const std::string& cause) {
        refuse_route(ids_.host_of(rail.out), ids_.host_of(rail.in),
                     fmt::format("switch {} {}", quoted(wiring_.switches[at].name), cause));
    };
    const std::int64_t longest = std::min(std::ssize(wiring_.switches), fabric_limits::unlike_switches);
    for (int steps = 0; steps <= longest; ++steps) {
        const std::vector<std::uint8_t>& table = wiring_.switches[at].forwarding;
        if (address >= table.size() || table[address] == Wiring::no_port) {
            refuse(table.empty() ? "has no forwarding table"
                                 : fmt::format("has no entry for LID {}", address));
        }
        const std::size_t number = table[address];
        const LinkId id{number < link_at_port_[at].size() ? link_at_port_[at][number] : -1};
        if (id == ids_.downlink(rail.in)) {
            return;
        }
        if (int(id) < 0 || !ids_.joins_switches(id)) {
            refuse(
                fmt::format("sends LID {} out of port {}, which does not lead there; are the tables and the "
                            "topology from the same time?",
                            address, number));
        }
        visit(id);
        at = LinkIds::runs_back(id) ? ids_.cable_of(id).from : ids_.cable_of(id).to;
    }
    refuse(fmt::format("sends LID {} round a loop", address));
}

/// Every switch divides what reaches it evenly among its links that lead nearer.
void Routing::spread(Rail rail, double share, std::vector<LinkShare>& shares) const {
    thread_local std::vector<double> arriving;
    thread_local std::vector<int> reached;
    arriving.resize(std::max(arriving.size(), wiring_.switches.size()));
    reached.assign(1, ids_.switch_of(rail.out));
    const auto distance = graph_.distance_to(ids_.switch_of(rail.in));
    arriving[reached[0]] = share;
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const double held = std::exchange(arriving[reached[next]], 0);
        const std::span<const Arc> nearer = arcs_towards(distance, reached[next]);
        for (const Arc arc : nearer) {
            if (arriving[arc.to] == 0) {
                reached.push_back(arc.to);
            }
            shares.push_back({arc.link, held / static_cast<double>(nearer.size())});
            arriving[arc.to] += shares.back().share;
        }
    }
    if (wiring_.counts_host_links) {
        shares.insert(shares.end(), {{ids_.uplink(rail.out), share}, {ids_.downlink(rail.in), share}});
    }
}

int Routing::hops(NodeId from, NodeId to) const {
    if (from == to) {
        return 0;
    }
    if (!follows_tables()) {
        return switch_distance(from, to) + host_hops();
    }
    int count = 0;
    follow(nearest_rails({from}, {to}).front(), [&](LinkId) { ++count; });
    return count;
}

void Routing::append_route(Port from, Port to, std::vector<LinkId>& links) const {
    if (from.node != to.node) {
        follow(nearest_rails(from, to).front(), [&](LinkId id) { links.push_back(id); });
    }
}

void Routing::append_shares(Port from, Port to, std::vector<LinkShare>& shares) const {
    if (from.node == to.node) {
        return;
    }
    const std::span<const Rail> rails = nearest_rails(from, to);
    const double part = 1 / static_cast<double>(rails.size());
    for (const Rail rail : rails) {
        if (wiring_.spreads_traffic && !follows_tables()) {
            spread(rail, part, shares);
        } else {
            follow(rail, [&](LinkId id) { shares.push_back({id, part}); });
        }
    }
}

/// Senders on the same switches differ only in their own uplinks, so one route serves them all.
void Routing::append_all_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                               std::vector<LinkShare>& shares) const {
    std::map<std::pair<int, std::vector<int>>, std::map<NodeId, double>> alike;
    for (const auto& [port, ranks] : senders) {
        const std::span<const int> switches = ids_.switches_of(port.node);
        alike[{port.adapter, {switches.begin(), switches.end()}}][port.node] += ranks;
    }
    ShareSums sums;
    std::vector<LinkShare> route;
    for (const auto& [key, ranks_on] : alike) {
        double all = 0;
        for (const auto& entry : ranks_on) {
            all += entry.second;
        }
        // What one sending rank puts on each of its adapters.
        std::vector<double> sent(key.second.size());
        for (const auto& [to, ranks] : receivers) {
            const auto own = ranks_on.find(to.node);
            const NodeId from = own == ranks_on.begin() ? ranks_on.rbegin()->first : ranks_on.begin()->first;
            const double beside = own == ranks_on.end() ? 0 : own->second;
            route.clear();
            append_shares({from, key.first}, to, route);
            for (const LinkShare& each : route) {
                if (ids_.joins_switches(each.link) || LinkIds::runs_back(each.link)) {
                    sums.add({&each, 1}, ranks * (all - beside));
                    continue;
                }
                const int adapter = ids_.adapter_of(each.link) - ids_.first_adapter(from);
                sent[adapter] += each.share * ranks;
                if (beside > 0) {
                    shares.push_back(
                        {ids_.uplink(ids_.first_adapter(to.node) + adapter), -each.share * ranks * beside});
                }
            }
        }
        for (const auto& [node, ranks] : ranks_on) {
            for (int adapter = 0; adapter < std::ssize(sent); ++adapter) {
                append_if_used(ids_.uplink(ids_.first_adapter(node) + adapter), ranks * sent[adapter],
                               shares);
            }
        }
    }
    sums.append_to(shares);
}
} // namespace topomgr
