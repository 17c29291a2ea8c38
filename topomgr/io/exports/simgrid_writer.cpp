#include "topomgr/io/exports/exporters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fmt/ranges.h>
#include <map>
#include <set>

namespace topomgr {
namespace {
/// SimGrid has no infinite bandwidth.
constexpr double no_limit = 1e18;
/// Up to this many nodes a platform lists every route. Above it, it lists the links.
constexpr int most_nodes_with_simgrid_routes = 512;

/// Links are "l" and their id. A node also has "out", "in" and "local", then its position in the job.
class PlatformWriter {
public:
    PlatformWriter(const Allocation& allocation, const TimeModel& model)
        : allocation_(allocation), network_(allocation.network()), model_(model) {
        for (int node = 0; node < allocation.node_count(); ++node) {
            hosts_.push_back(xml_text(allocation.host(node)));
            position_.emplace(allocation.nodes()[node], node);
            declarations_ += fmt::format("  <host id=\"{}\" speed=\"1Gf\" core=\"{}\"/>\n", hosts_.back(),
                                         allocation.slots_on(node));
        }
    }

    std::string write() {
        const bool every_route = allocation_.node_count() <= most_nodes_with_simgrid_routes;
        every_route ? list_routes() : list_hops();
        for (int node = 0; node < allocation_.node_count(); ++node) {
            for (const char* way : {"out", "in"}) {
                declare_link(fmt::format("{}{}", way, node), model_.value("injection_bandwidth"),
                             model_.value("overhead") / 2, "SHARED");
            }
            const std::string local = fmt::format("local{}", node);
            declare_link(local, model_.value("local_bandwidth"), model_.value("local_overhead"), "FATPIPE");
            add_route(hosts_[node], hosts_[node], crossing(local));
        }
        const std::vector<std::string> gaps = simgrid_gaps(allocation_);
        return fmt::format(R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
 <!-- Written by topomgr. Bandwidths are payload, so SimGrid's own correction factors are off. {} -->
 <config>
  <prop id="network/model" value="CM02"/>
  <prop id="network/crosstraffic" value="0"/>
 </config>
 <zone id="topomgr {}" routing="{}">
{}{} </zone>
</platform>
)",
                           gaps.empty() ? "The routes are the machine's."
                                        : fmt::format("Here {}.", fmt::join(gaps, "; and ")),
                           xml_text(network_.kind()), every_route ? "Full" : "DijkstraCache", declarations_,
                           routes_);
    }

private:
    static std::string crossing(std::string_view link) { return fmt::format("<link_ctn id=\"{}\"/>", link); }
    static std::string crossing(const char* prefix, int index) {
        return fmt::format("<link_ctn id=\"{}{}\"/>", prefix, index);
    }

    void declare_link(std::string_view id, double bandwidth, double latency, const char* policy) {
        declarations_ +=
            fmt::format("  <link id=\"{}\" bandwidth=\"{}Bps\" latency=\"{}s\" sharing_policy=\"{}\"/>\n", id,
                        std::min(bandwidth, no_limit), latency, policy);
    }

    std::string crossing(LinkId id) {
        if (declared_.insert(id).second) {
            const Link link = *network_.link(id);
            declare_link(fmt::format("l{}", int(id)), model_.bandwidth(link), model_.latency(link), "SHARED");
        }
        return crossing("l", int(id));
    }

    void add_route(std::string_view from, std::string_view to, std::string_view links) {
        routes_ +=
            fmt::format("  <route src=\"{}\" dst=\"{}\" symmetrical=\"NO\">{}</route>\n", from, to, links);
    }

    void list_routes() {
        std::vector<LinkId> route;
        for (int from = 0; from < allocation_.node_count(); ++from) {
            for (int to = 0; to < allocation_.node_count(); ++to) {
                if (from != to && network_.island_of(allocation_.nodes()[from]) ==
                                      network_.island_of(allocation_.nodes()[to])) {
                    route.clear();
                    network_.append_route(allocation_.nodes()[from], allocation_.nodes()[to], route);
                    std::string links = crossing("out", from);
                    for (const LinkId id : route) {
                        links += crossing(id);
                    }
                    add_route(hosts_[from], hosts_[to], links + crossing("in", to));
                }
            }
        }
    }

    /// A job's node is a router too, behind its host's links. Of parallel links SimGrid takes only one.
    void list_hops() {
        const auto name = [](LinkEnd end) {
            return std::visit(
                [&](auto id) { return fmt::format("{} {}", end.index() == 0 ? "router" : "nic", int(id)); },
                end);
        };
        const auto outside_job = [&](LinkEnd end) {
            return std::holds_alternative<NodeId>(end) && !position_.contains(std::get<NodeId>(end));
        };
        std::set<std::pair<LinkEnd, LinkEnd>> joined;
        std::set<LinkEnd> junctions;
        for (int id = 0; id < network_.link_count(); ++id) {
            const auto link = network_.link(LinkId{id});
            if (link && !outside_job(link->from) && !outside_job(link->to) &&
                joined.emplace(link->from, link->to).second) {
                junctions.insert({link->from, link->to});
                add_route(name(link->from), name(link->to), crossing(LinkId{id}));
            }
        }
        for (const auto& [id, node] : position_) {
            const LinkEnd entry = junctions.contains(id) ? LinkEnd(id) : network_.router_of(id);
            junctions.insert(entry);
            add_route(hosts_[node], name(entry), crossing("out", node));
            add_route(name(entry), hosts_[node], crossing("in", node));
        }
        for (const LinkEnd& junction : junctions) {
            declarations_ += fmt::format("  <router id=\"{}\"/>\n", name(junction));
        }
    }

    const Allocation& allocation_;
    const Network& network_;
    const TimeModel& model_;
    std::vector<std::string> hosts_;
    std::map<NodeId, int> position_;
    std::set<LinkId> declared_;
    std::string declarations_;
    std::string routes_;
};
} // namespace

std::vector<std::string> simgrid_gaps(const Allocation& allocation) {
    const Network& network = allocation.network();
    const std::span<const NodeId> nodes = allocation.nodes();
    bool spreads = false;
    bool has_islands = false;
    bool has_insides = false;
    std::vector<LinkShare> shares;
    for (int node = 0; node < allocation.node_count(); ++node) {
        has_insides |= allocation.inside(node) != nullptr;
        spreads |= network.adapter_count(nodes[node]) > 1;
        if (network.island_of(nodes[node]) != network.island_of(nodes[0])) {
            has_islands = true;
            continue;
        }
        shares.clear();
        network.append_shares({nodes[0]}, {nodes[node]}, shares);
        spreads |= std::ranges::any_of(
            shares, [&](const LinkShare& each) { return each.share < 1 || network.clique_of(each.link); });
    }
    std::vector<std::string> gaps;
    if (allocation.node_count() > most_nodes_with_simgrid_routes) {
        gaps.push_back(fmt::format(
            "SimGrid finds its own shortest routes above {} nodes, which may not be the machine's, "
            "and takes only one of any parallel links",
            most_nodes_with_simgrid_routes));
    }
    if (spreads) {
        gaps.emplace_back(
            "two nodes have one route, where the machine spreads traffic over several routes or adapters");
    }
    if (has_islands) {
        gaps.emplace_back("some nodes have no route to each other, as on the machine");
    }
    if (has_insides) {
        gaps.emplace_back("the links inside nodes are left out");
    }
    return gaps;
}

std::string format_simgrid_platform(const Allocation& allocation, const TimeModel& model) {
    return PlatformWriter(allocation, model).write();
}
} // namespace topomgr
