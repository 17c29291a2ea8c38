#include "platforms/networks/fabric/fabric_metric.hpp"

#include "platforms/networks/base/class_metric.hpp"

#include <algorithm>
#include <map>

namespace topomgr {
namespace {
/// Gives the same number to equal keys, counting from 0.
class Numbering {
public:
    int operator()(std::vector<int> key) {
        return numbers_.try_emplace(std::move(key), static_cast<int>(numbers_.size())).first->second;
    }

private:
    std::map<std::vector<int>, int> numbers_;
};

/// A job's nodes, with those of equal keys in one class.
struct Partition {
    std::vector<std::int32_t> class_of_node;
    /// The first node of each class.
    std::vector<NodeId> members;

    /// `key_of` takes a position in `nodes`.
    template <class KeyOf>
    Partition(std::span<const NodeId> nodes, const KeyOf& key_of) {
        Numbering number;
        for (std::size_t node = 0; node < nodes.size(); ++node) {
            if (class_of_node.emplace_back(number(key_of(node))) == std::ssize(members)) {
                members.push_back(nodes[node]);
            }
        }
    }
};

std::vector<int> distinct_switches(const Routing& routing, NodeId node) {
    const std::span<const int> all = routing.ids().switches_of(node);
    std::vector<int> found(all.begin(), all.end());
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

/// Forwarding tables may send to the hosts of one leaf over routes of different lengths.
Partition split_by_routes(const Routing& routing, std::span<const NodeId> nodes, const Partition& by_leaf) {
    require_room_in_table(by_leaf.members.size());
    return {nodes, [&](std::size_t node) {
                std::vector<int> key{by_leaf.class_of_node[node]};
                for (const NodeId sender : by_leaf.members) {
                    key.push_back(std::max(routing.hops(sender, nodes[node]), routing.host_hops()));
                }
                return key;
            }};
}

/// Classes are interchangeable if their switches are twins, and no other class has any of them.
std::vector<std::int32_t> families(const Routing& routing, int switches, const std::vector<NodeId>& members) {
    std::vector<int> classes_on(switches, 0);
    for (const NodeId member : members) {
        for (const int at : distinct_switches(routing, member)) {
            ++classes_on[at];
        }
    }
    Numbering number;
    std::vector<std::int32_t> family;
    for (const NodeId member : members) {
        std::vector<int> key = distinct_switches(routing, member);
        for (int& at : key) {
            at = classes_on[at] == 1 ? routing.graph().twins_of(at) : -1 - int(member);
        }
        std::ranges::sort(key);
        family.push_back(number(std::move(key)));
    }
    return family;
}

/// A tree's coordinates grow coarser towards the last, and a dragonfly's towards the first.
std::vector<std::vector<std::int32_t>> groupings(const Network& fabric, const std::vector<NodeId>& members) {
    const bool coarsest_first = fabric.shape() == NetworkShape::dragonfly;
    std::vector<std::vector<std::int32_t>> all;
    for (std::ptrdiff_t fine = 1; fine < std::ssize(fabric.axes()); ++fine) {
        Numbering number;
        std::vector<std::int32_t>& grouping = all.emplace_back();
        for (const NodeId member : members) {
            const std::vector<int> at = fabric.coordinates(member);
            grouping.push_back(
                number({at.begin() + (coarsest_first ? 0 : fine), at.end() - (coarsest_first ? fine : 0)}));
        }
    }
    return all;
}
} // namespace

Metric compile_fabric_metric(const Network& fabric, const Routing& routing, std::span<const NodeId> nodes,
                             bool grouped) {
    Partition partition(nodes, [&](std::size_t node) { return distinct_switches(routing, nodes[node]); });
    const std::vector<NodeId>& members = partition.members;
    NodeClasses classes;
    if (routing.follows_tables()) {
        partition = split_by_routes(routing, nodes, partition);
        classes.distance = [&](int a, int b) {
            return std::max(routing.hops(members[a], members[b]), routing.hops(members[b], members[a]));
        };
    } else {
        classes.family = families(routing, fabric.router_count(), members);
        classes.distance = [&](int a, int b) { return routing.hops(members[a], members[b]); };
    }
    classes.class_of_node = std::move(partition.class_of_node);
    classes.count = static_cast<int>(members.size());
    classes.within = routing.host_hops();
    if (grouped) {
        classes.groupings = groupings(fabric, members);
    }
    return compile_classes(std::move(classes));
}
} // namespace topomgr
