#include "topomgr/model/link_graph.hpp"

#include "topomgr/support/checked.hpp"

namespace topomgr {
LinkGraph::LinkGraph(const Network& network)
    : routers(network.router_count()), vertices(routers + network.node_count()),
      from(within_limit(network.link_count(), 1 << 22, "links to draw"), vertices), to(from) {
    const auto number = [&](LinkEnd end) {
        return std::holds_alternative<NodeId>(end) ? vertex(std::get<NodeId>(end))
                                                   : int(std::get<RouterId>(end));
    };
    for (int id = 0; id < std::ssize(from); ++id) {
        if (const auto link = network.link(LinkId{id})) {
            from[id] = number(link->from);
            to[id] = number(link->to);
            has_host_links = has_host_links || from[id] >= routers;
        }
    }
    leaving = Buckets(from, vertices + 1);
    is_grid = !has_host_links && std::ssize(from) == 2 * routers * std::ssize(network.axes()) &&
              network.shape() == NetworkShape::grid;
}
} // namespace topomgr
