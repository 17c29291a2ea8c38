#pragma once
#include "topomgr/network.hpp"

#include <memory>
#include <string>
#include <vector>

namespace topomgr {
struct SiteNode {
    std::string name;
    /// A second name, for its place in the machine room; may be empty.
    std::string location;
    std::vector<int> coordinates;
    int port = 0;
    bool compute = true;
    /// A Cray's number for the node, where its name is another.
    std::optional<int> nid = {};
};

/// A regular network, described by its spec, and the nodes that a site has on it.
struct NodeListing {
    std::string spec;
    /// Empty for the spec's own nodes.
    std::vector<SiteNode> nodes;
    std::vector<std::string> assumptions;
    std::vector<Fact> facts;
};

/// The routers and links of a RegularNetwork, with the listed nodes in place of its own.
std::shared_ptr<const Network> with_listed_nodes(const std::shared_ptr<const Network>& routers,
                                                 std::shared_ptr<const NodeListing> listing);

/// The position of coordinates in a table whose first axis varies fastest. Throws InputError, naming the
/// node, if they are not on the axes.
std::size_t cell_of(const std::vector<Axis>& axes, const std::vector<int>& coordinates,
                    std::string_view node);
} // namespace topomgr
