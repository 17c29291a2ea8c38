#pragma once
#include "topomgr/network.hpp"
#include "topomgr/support/buckets.hpp"

namespace topomgr {
/// A network's links between *vertices*: its routers, and after them its nodes.
struct LinkGraph {
    explicit LinkGraph(const Network& network);

    [[nodiscard]] int vertex(NodeId node) const { return routers + int(node); }
    [[nodiscard]] bool exists(int link) const { return from[link] < vertices; }

    int routers;
    int vertices;
    /// By link id. Both are `vertices` for an unused id.
    std::vector<std::int32_t> from;
    std::vector<std::int32_t> to;
    /// The links that leave each vertex.
    Buckets leaving{{}, 0};
    bool has_host_links = false;
    /// A torus or mesh, whose routers are numbered with the first axis fastest.
    bool is_grid = false;
};
} // namespace topomgr
