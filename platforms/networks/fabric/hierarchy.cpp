#include "platforms/networks/fabric/hierarchy.hpp"

#include "topomgr/support/limits.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>

namespace topomgr {
std::vector<int> switch_levels(const Wiring& wiring, const SwitchGraph& graph) {
    std::vector<int> hosts_on(wiring.switches.size(), 0);
    for (const Wiring::Host& host : wiring.hosts) {
        for (const Wiring::Adapter& adapter : host.adapters) {
            ++hosts_on[adapter.at_switch];
        }
    }
    std::vector<int> levels(wiring.switches.size(), -1);
    std::vector<int> found;
    for (int at = 0; at < std::ssize(levels); ++at) {
        // A few service hosts on a spine do not make it a leaf.
        const auto dwarfs = [&](SwitchGraph::Arc arc) { return hosts_on[arc.to] > 2 * hosts_on[at]; };
        if (hosts_on[at] > 0 && std::ranges::none_of(graph.arcs(at), dwarfs)) {
            levels[at] = 0;
            found.push_back(at);
        }
    }
    for (std::size_t next = 0; next < found.size(); ++next) {
        for (const SwitchGraph::Arc arc : graph.arcs(found[next])) {
            if (levels[arc.to] < 0) {
                levels[arc.to] = levels[found[next]] + 1;
                found.push_back(arc.to);
            }
        }
    }
    for (std::size_t at = 0; at < levels.size(); ++at) {
        levels[at] = wiring.switches[at].level >= 0 ? wiring.switches[at].level : std::max(levels[at], 0);
    }
    return levels;
}

TreeCoordinates tree_coordinates(const Wiring& wiring, const std::vector<int>& levels) {
    const std::size_t hosts = wiring.hosts.size();
    TreeCoordinates tree{{}, std::vector<std::vector<int>>(hosts)};
    std::vector<int> part_of_host(hosts);
    for (std::size_t host = 0; host < hosts; ++host) {
        part_of_host[host] = static_cast<int>(host);
    }
    // Numbers the parts within each larger one. An axis is left out if it would hold nothing together.
    const auto add_axis = [&](const auto& larger_part_of, bool always) {
        std::vector<int> position(std::max(hosts, levels.size()), -1);
        std::vector<int> size(levels.size(), 0);
        for (std::size_t host = 0; host < hosts; ++host) {
            if (int& at = position[part_of_host[host]]; at < 0) {
                at = size[larger_part_of(wiring.hosts[host])]++;
            }
        }
        if (const int extent = *std::ranges::max_element(size); always || extent > 1) {
            tree.axes.push_back({"", extent, false});
            for (std::size_t host = 0; host < hosts; ++host) {
                tree.of_host[host].push_back(position[part_of_host[host]]);
                part_of_host[host] = larger_part_of(wiring.hosts[host]);
            }
        }
    };
    add_axis([](const Wiring::Host& host) { return host.adapters[0].at_switch; }, true);

    boost::disjoint_sets_with_storage<> joined(levels.size());
    const int top = std::min<int>(*std::ranges::max_element(levels), limits::axes - 2);
    for (int level = 1; level <= std::max(top, 1); ++level) {
        for (const Wiring::Cable& cable : wiring.cables) {
            if (levels[cable.from] <= level && levels[cable.to] <= level) {
                joined.union_set(cable.from, cable.to);
            }
        }
        add_axis([&](const Wiring::Host& host) { return int(joined.find_set(host.adapters[0].at_switch)); },
                 level == 1);
    }
    add_axis([](const Wiring::Host&) { return 0; }, tree.axes.size() < 3);
    for (std::size_t axis = 0; axis < tree.axes.size(); ++axis) {
        tree.axes[axis].name = axis_name(axis, tree.axes.size());
    }
    return tree;
}
} // namespace topomgr
