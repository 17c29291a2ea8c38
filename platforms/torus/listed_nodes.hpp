#pragma once
#include "platforms/torus/node_directory.hpp"

#include <memory>

namespace topomgr {
/// One row of a site's table.
struct ListedNode {
    std::string name;
    std::string cname;
    std::optional<int> nid;
    bool compute = true;
    int router = 0;
    std::int64_t line = 0;
};

/// Nodes answer to their name, cname and nid; a repeated one is blamed on its line of `file`. Nodes on one
/// router take its ports in order, but on a Gemini, which has two, as their nid or cname says.
std::unique_ptr<const NodeDirectory> make_listed_nodes(std::vector<ListedNode> nodes, const std::string& file,
                                                       bool gemini);
} // namespace topomgr
