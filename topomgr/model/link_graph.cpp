#include "topomgr/model/link_graph.hpp"

#include "topomgr/support/checked.hpp"

#include <map>
#include <tuple>

namespace topomgr {
LinkGraph::LinkGraph(const Network& network)
    : routers(network.router_count()), vertices(routers + network.node_count()),
      from(within_limit(network.link_count(), 1 << 22, "links to draw"), vertices), to(from),
      kind(from.size(), 0) {
    const auto number = [&](LinkEnd end) {
        return std::holds_alternative<NodeId>(end) ? vertex(std::get<NodeId>(end))
                                                   : int(std::get<RouterId>(end));
    };
    std::map<std::tuple<std::string, std::string, double, double>, int> known;
    for (int id = 0; id < std::ssize(from); ++id) {
        if (const auto link = network.link(LinkId{id})) {
            from[id] = number(link->from);
            to[id] = number(link->to);
            const auto [entry, is_new] = known.try_emplace(
                {link->axis, link->medium, link->bandwidth, link->latency}, static_cast<int>(kinds.size()));
            kind[id] = entry->second;
            if (is_new) {
                kinds.push_back(*link);
            }
            has_host_links = has_host_links || from[id] >= routers;
        }
    }
    leaving = Buckets(from, vertices + 1);
    is_grid = !has_host_links && std::ssize(from) == 2 * routers * std::ssize(network.axes()) &&
              network.shape() == NetworkShape::grid;
}
} // namespace topomgr
