#include "topomgr/network.hpp"

#include "topomgr/model/share_sums.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/host_names.hpp"

namespace topomgr {
void Network::append_port_route(Port from, Port to, std::vector<LinkId>& links) const {
    append_route(from.node, to.node, links);
}

void Network::append_shares(Port from, Port to, std::vector<LinkShare>& shares) const {
    thread_local std::vector<LinkId> route;
    route.clear();
    append_port_route(from, to, route);
    for (const LinkId id : route) {
        shares.push_back({id, 1});
    }
}

void Network::append_all_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                               std::vector<LinkShare>& shares) const {
    ShareSums sums;
    std::vector<LinkShare> route;
    for (const PortRanks& sender : senders) {
        for (const PortRanks& receiver : receivers) {
            if (sender.port.node != receiver.port.node) {
                route.clear();
                append_shares(sender.port, receiver.port, route);
                sums.add(route, sender.ranks * receiver.ranks);
            }
        }
    }
    sums.append_to(shares);
}

std::optional<NodeId> Network::find_host(std::string_view name) const {
    const auto found = find_node(name);
    if (found || !has_domain(name)) {
        return found;
    }
    const auto bare = find_node(without_domain(name));
    return bare && !has_domain(node_name(*bare)) ? bare : std::nullopt;
}

NodeId Network::node(std::string_view name) const {
    if (const auto found = find_host(name)) {
        return *found;
    }
    const std::string first = quoted(node_name(NodeId{0}));
    if (node_count() == 1) {
        fail("this {} machine has no node {}; its only node is {}", kind(), quoted(name), first);
    }
    fail("this {} machine has no node {}; its {} nodes run from {} to {}", kind(), quoted(name), node_count(),
         first, quoted(node_name(NodeId{node_count() - 1})));
}

std::string Network::name_of(LinkEnd end) const {
    const auto* router = std::get_if<RouterId>(&end);
    return router != nullptr ? router_name(*router) : node_name(std::get<NodeId>(end));
}
} // namespace topomgr
