#include "topomgr/scoring/node_ways.hpp"

#include <algorithm>

namespace topomgr {
namespace {
TopoManager nameless_copy(const Allocation& allocation, int node) {
    const std::shared_ptr<const BoundNode> borrowed(std::shared_ptr<void>(), allocation.inside(node));
    return TopoManager(Allocation(allocation.shared_network(), allocation.nodes().subspan(node, 1),
                                  allocation.slots_on(node))
                           .with_insides({borrowed})
                           .with_host_names({""}));
}
} // namespace

NodeWays::NodeWays(const Allocation& allocation, int node)
    : one_node_(nameless_copy(allocation, node)),
      bare_node_("host:" + allocation.network().node_name(allocation.nodes()[node])) {
    std::map<std::vector<int>, int> site_of_way;
    for (int place = 0; place < allocation.slots_on(node); ++place) {
        const auto [entry, is_new] =
            site_of_way.emplace(trace(std::to_string(place), bare_node_), site_count());
        site_of_place_.push_back(entry->second);
        if (is_new) {
            first_place_.push_back(place);
        }
    }
}

const std::vector<int>& NodeWays::way(int from, int to) {
    const auto [entry, is_new] = ways_.try_emplace({from, to});
    if (is_new) {
        const auto end = [&](int site) {
            return site == network ? bare_node_ : std::to_string(first_place_[site]);
        };
        entry->second = trace(end(from), end(to));
    }
    return entry->second;
}

std::vector<int> NodeWays::trace(const std::string& from, const std::string& to) {
    std::vector<int> indices;
    for (const Step& step : path_between(one_node_, from, to).steps) {
        if (step.kind != "core") {
            const auto known = std::ranges::find_if(steps_, [&](const Step& other) {
                return other.from == step.from && other.to == step.to && other.kind == step.kind;
            });
            indices.push_back(static_cast<int>(known - steps_.begin()));
            if (known == steps_.end()) {
                steps_.push_back(step);
            }
        }
    }
    return indices;
}
} // namespace topomgr
