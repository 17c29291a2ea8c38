#include "platforms/descriptions/slurm/slurm_topology.hpp"

#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace topomgr {
namespace {
using Record = SlurmTopology::Record;

std::string assumed_speed() {
    return fmt::format("Slurm gives no usable link speeds, so every link has {} GB/s",
                       default_gigabytes_per_second);
}

/// Makes a switch of each record, with its nodes attached.
class Builder {
public:
    Builder(const SlurmTopology& topology, const std::vector<Record>& records) {
        wiring.kind = "slurm";
        wiring.assumptions = {assumed_speed()};
        wiring.facts = topology.facts;
        for (const Record& record : records) {
            const int at = static_cast<int>(wiring.switches.size());
            if (const auto [first, is_new] = switch_named.emplace(record.name, at); !is_new) {
                fail("{}: {} is defined at {} too", record.where, quoted(record.name),
                     records[first->second].where);
            }
            wiring.switches.push_back({record.name, 0});
            for (std::string& name : expand_hostlist(record.nodes)) {
                attach(std::move(name), at);
            }
        }
        if (wiring.hosts.empty()) {
            fail("{}: this topology has no nodes", records.front().where);
        }
    }

    Wiring wiring;
    std::unordered_map<std::string, int> switch_named;

private:
    void attach(std::string name, int at) {
        const auto [entry, is_new] = host_named_.emplace(lower_case(name), wiring.hosts.size());
        if (is_new) {
            wiring.hosts.push_back({std::move(name)});
        }
        std::vector<Wiring::Adapter>& adapters = wiring.hosts[entry->second].adapters;
        if (is_new || adapters.back().at_switch != at) {
            adapters.push_back({at});
        }
    }

    std::unordered_map<std::string, std::size_t> host_named_;
};

/// Sets each switch's level to one above its highest child's, and returns how many have no parent.
std::int64_t stack_switches(Wiring& wiring, const std::vector<Record>& records) {
    constexpr int deepest = 64;
    for (bool raised = true; std::exchange(raised, false);) {
        for (const Wiring::Cable& cable : wiring.cables) {
            if (int& level = wiring.switches[cable.to].level; level <= wiring.switches[cable.from].level) {
                level = wiring.switches[cable.from].level + 1;
                raised = true;
                if (level > deepest) {
                    fail("{}: the switches below {} form a cycle, or more than {} levels",
                         records[cable.to].where, quoted(records[cable.to].name), deepest);
                }
            }
        }
    }
    std::vector<bool> is_top(wiring.switches.size(), true);
    for (const Wiring::Cable& cable : wiring.cables) {
        is_top[cable.from] = false;
    }
    return std::count(is_top.begin(), is_top.end(), true);
}

Wiring wire_tree(const SlurmTopology& topology) {
    Builder builder(topology, topology.switches);
    Wiring& wiring = builder.wiring;
    for (int parent = 0; parent < std::ssize(topology.switches); ++parent) {
        const Record& record = topology.switches[parent];
        std::unordered_set<int> children;
        for (const std::string& name : expand_switches(record.switches)) {
            const auto child = builder.switch_named.find(name);
            if (child == builder.switch_named.end()) {
                fail("{}: switch {} has the child {}, which is not defined", record.where,
                     quoted(record.name), quoted(name));
            }
            if (children.insert(child->second).second) {
                wiring.cables.push_back({child->second, parent});
            }
        }
    }
    wiring.facts.push_back({"top_switches", stack_switches(wiring, topology.switches)});
    std::vector<std::string> shared;
    for (const Wiring::Host& host : wiring.hosts) {
        if (host.adapters.size() > 1) {
            shared.push_back(host.name);
        }
    }
    if (!shared.empty()) {
        wiring.facts.push_back({"nodes_on_several_leaves", fold_hostlist(shared)});
    }
    return std::move(wiring);
}

/// How many of each size of block make up one of the next.
std::vector<int> block_ratios(const SlurmTopology& topology) {
    std::vector<int> ratios;
    const std::vector<int>& sizes = topology.block_sizes;
    for (std::size_t level = 1; level < sizes.size(); ++level) {
        const int ratio = sizes[level] / sizes[level - 1];
        if (sizes[level] % sizes[level - 1] != 0 || ratio < 2 || (ratio & (ratio - 1)) != 0) {
            fail("{}: each block size is the one before times a power of two, but {} follows {}",
                 topology.block_sizes_where, sizes[level], sizes[level - 1]);
        }
        ratios.push_back(ratio);
    }
    for (std::size_t joined = 2; sizes.empty() && joined < topology.blocks.size(); joined *= 2) {
        ratios.push_back(2);
    }
    return ratios;
}

Wiring wire_blocks(const SlurmTopology& topology) {
    Wiring wiring = std::move(Builder(topology, topology.blocks).wiring);
    const int blocks = static_cast<int>(topology.blocks.size());
    std::vector<int> ratios = block_ratios(topology);
    ratios.push_back(blocks);
    int first = 0;
    int count = blocks;
    for (int level = 1; count > 1; ++level) {
        const int ratio = ratios[level - 1];
        const int above = static_cast<int>(wiring.switches.size());
        for (int below = 0; below < count; ++below) {
            if (below % ratio == 0) {
                wiring.switches.push_back({fmt::format("blocks/{}.{}", level, below / ratio), level, true});
            }
            wiring.cables.push_back({first + below, above + below / ratio});
        }
        first = above;
        count = static_cast<int>(wiring.switches.size()) - above;
    }
    wiring.assumptions.emplace_back(
        "each block is one switch, each larger block a switch above them, and one switch joins the largest");
    wiring.facts.push_back({"blocks", blocks});
    if (!topology.block_sizes.empty()) {
        wiring.facts.push_back({"block_sizes", fmt::format("{}", fmt::join(topology.block_sizes, ","))});
    }
    return wiring;
}

std::vector<SiteNode> place_nodes(const SlurmTopology::Torus& torus) {
    std::vector<SiteNode> nodes;
    for (const SlurmTopology::Region& region : torus.regions) {
        const auto [x, y, z] = region.dims;
        const int cells = in_context(
            region.where, [&] { return product_within_limit(region.dims, limits::nodes, "cells"); });
        if (const std::int64_t count = hostlist_size(region.nodes); count > cells) {
            fail("{}: {} nodes do not fit in {}x{}x{} cells", region.where, count, x, y, z);
        }
        const std::vector<std::string> names = expand_hostlist(region.nodes);
        for (int cell = 0; cell < std::ssize(names); ++cell) {
            const auto& from = region.anchor;
            nodes.push_back(
                {names[cell], "", {from[0] + cell % x, from[1] + cell / x % y, from[2] + cell / x / y}});
            in_context(region.where, [&] {
                return cell_of({{"x", torus.dims[0]}, {"y", torus.dims[1]}, {"z", torus.dims[2]}},
                               nodes.back().coordinates, names[cell]);
            });
        }
    }
    return nodes;
}

/// Adds one of several toruses, which nothing joins. Its number is a fourth coordinate.
void wire_torus(const SlurmTopology::Torus& torus, Wiring& wiring) {
    const int first = static_cast<int>(wiring.switches.size());
    const int cells = torus.dims[0] * torus.dims[1] * torus.dims[2];
    const std::array strides{1, torus.dims[0], torus.dims[0] * torus.dims[1]};
    for (int cell = 0; cell < cells; ++cell) {
        std::array<int, 3> at{};
        for (std::size_t axis = 0; axis < at.size(); ++axis) {
            const int extent = torus.dims[axis];
            at[axis] = cell / strides[axis] % extent;
            if (extent > 1) {
                const int step = ((at[axis] + 1) % extent - at[axis]) * strides[axis];
                wiring.cables.push_back({first + cell, first + cell + step});
            }
            wiring.axes[axis].extent = std::max(wiring.axes[axis].extent, extent);
        }
        wiring.switches.push_back({fmt::format("{}({})", torus.name, fmt::join(at, ","))});
    }
    for (SiteNode& node : place_nodes(torus)) {
        std::vector<int>& at = node.coordinates;
        const int router = first + at[0] + at[1] * strides[1] + at[2] * strides[2];
        at.push_back(wiring.axes.back().extent);
        wiring.hosts.push_back({node.name, {{router}}, "", at});
    }
    ++wiring.axes.back().extent;
}

MachinePlan plan_toruses(const SlurmTopology& topology, const std::vector<SlurmTopology::Torus>& toruses) {
    if (toruses.size() == 1) {
        in_context(topology.where, [&] { product_within_limit(toruses[0].dims, limits::nodes, "cells"); });
        NodeListing listing{fmt::format("torus:{}", fmt::join(toruses[0].dims, "x")),
                            place_nodes(toruses[0]),
                            {assumed_speed(), "routes go along X, then Y, then Z"},
                            topology.facts};
        if (listing.nodes.empty()) {
            fail("{}: this topology has no nodes", topology.where);
        }
        return {std::move(listing)};
    }
    Wiring wiring;
    wiring.kind = "slurm";
    wiring.axes = {{"X", 1, true}, {"Y", 1, true}, {"Z", 1, true}, {"part", 0, false}};
    wiring.counts_host_links = false;
    wiring.assumptions = {assumed_speed()};
    wiring.facts = topology.facts;
    std::int64_t cells = 0;
    std::unordered_set<std::string_view> names;
    in_context(topology.where, [&] {
        for (const SlurmTopology::Torus& torus : toruses) {
            cells += product_within_limit(torus.dims, fabric_limits::unlike_switches,
                                          "cells in one of several toruses");
            within_limit(cells, fabric_limits::switches, "cells");
            if (!names.insert(torus.name).second) {
                fail("{} is defined twice", quoted(torus.name));
            }
        }
    });
    for (const SlurmTopology::Torus& torus : toruses) {
        wire_torus(torus, wiring);
    }
    return {std::move(wiring)};
}

void require_within_limits(const SlurmTopology& topology) {
    std::int64_t hosts = 0;
    std::int64_t cables = 0;
    const auto count = [&](const std::string& where, std::string_view nodes, std::string_view switches) {
        in_context(where, [&] {
            hosts = within_limit(hosts + hostlist_size(nodes), fabric_limits::adapters, "hosts");
            cables = within_limit(cables + count_switches(switches), fabric_limits::cables, "cables");
        });
    };
    for (const std::vector<Record>* records : {&topology.switches, &topology.blocks, &topology.rings}) {
        for (const Record& record : *records) {
            count(record.where, record.nodes, record.switches);
        }
    }
    for (const SlurmTopology::Torus& torus : topology.toruses) {
        for (const SlurmTopology::Region& region : torus.regions) {
            count(region.where, region.nodes, "");
        }
    }
}

/// Calls take() for each name of a list that has no brackets.
template <class Take>
void for_each_plain_name(std::string_view list, const Take& take) {
    for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
        end = std::min(list.find_first_of(", \t\r\n", start), list.size());
        if (end > start) {
            take(list.substr(start, end - start));
        }
    }
}
} // namespace

std::vector<std::string> expand_switches(std::string_view list) {
    if (list.find('[') != list.npos) {
        return expand_hostlist(list);
    }
    std::vector<std::string> names;
    for_each_plain_name(list, [&](std::string_view name) { names.emplace_back(name); });
    return names;
}

std::int64_t count_switches(std::string_view list) {
    if (list.find('[') != list.npos) {
        return hostlist_size(list);
    }
    std::int64_t count = 0;
    for_each_plain_name(list, [&](std::string_view) { ++count; });
    return count;
}

MachinePlan plan_slurm_topology(const SlurmTopology& topology) {
    require_within_limits(topology);
    if (!topology.switches.empty()) {
        return {wire_tree(topology)};
    }
    if (!topology.blocks.empty()) {
        return {wire_blocks(topology)};
    }
    std::vector<SlurmTopology::Torus> toruses = topology.toruses;
    for (const Record& ring : topology.rings) {
        const std::array dims{std::max(static_cast<int>(hostlist_size(ring.nodes)), 1), 1, 1};
        toruses.push_back({ring.name, dims, {{ring.where, {}, dims, ring.nodes}}});
    }
    if (toruses.empty()) {
        fail("{}: this topology has no switches, blocks, rings or toruses", topology.where);
    }
    return plan_toruses(topology, toruses);
}
} // namespace topomgr
