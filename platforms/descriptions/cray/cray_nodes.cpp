#include "platforms/descriptions/cray/cray_nodes.hpp"

#include "platforms/descriptions/cray/aries.hpp"
#include "platforms/networks/base/spec_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace topomgr {
NodeListing list_cray_nodes(std::vector<SiteNode> nodes, std::vector<int> extents) {
    const auto nid = [](const SiteNode& node) { return *parse_nid(node.name); };
    const auto by_the_aries_rule = [&](const SiteNode& node) { return aries::node_of_nid(nid(node)); };
    std::ranges::stable_sort(nodes, {}, nid);
    if (std::ranges::all_of(nodes, [&](const SiteNode& node) {
            return by_the_aries_rule(node).coordinates == node.coordinates;
        })) {
        for (SiteNode& node : nodes) {
            node.port = by_the_aries_rule(node).port;
        }
        return aries::listing(std::move(nodes));
    }
    extents.resize(3, 1);
    std::map<std::vector<int>, int> nodes_on;
    bool shares_routers = false;
    for (const SiteNode& node : nodes) {
        shares_routers |= ++nodes_on[node.coordinates] > 1;
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            extents[axis] = std::max(extents[axis], node.coordinates[axis] + 1);
        }
    }
    for (SiteNode& node : nodes) {
        node.port = shares_routers ? nid(node) % 2 : 0;
    }
    NodeListing listing{fmt::format("{}:{}", shares_routers ? "gemini" : "torus", fmt::join(extents, "x")),
                        std::move(nodes),
                        {"every axis wraps, at the highest coordinate that a node has"},
                        {}};
    if (!shares_routers) {
        listing.assumptions.emplace_back("routes go X, then Y, then Z");
    }
    return listing;
}
} // namespace topomgr
