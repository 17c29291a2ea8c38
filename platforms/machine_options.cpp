#include "topomgr/machine_options.hpp"

#include "topomgr/detail/fail.hpp"
#include "topomgr/detail/strings.hpp"
#include "topomgr/io/detail/allocation_file.hpp"
#include "topomgr/io/hostlist.hpp"
#include "topomgr/limits.hpp"

#include <array>

namespace topomgr {
namespace {
std::vector<HostMention> mentioned_hosts(const MachineOptions& options) {
    if (!options.allocation.empty()) {
        if (!options.hosts.empty()) {
            fail("both --hosts and --allocation name the job's nodes; give one");
        }
        return read_allocation_file(options.allocation);
    }
    std::vector<HostMention> mentions;
    for (std::string& host : in_context("--hosts", [&] { return expand_hostlist(options.hosts); })) {
        mentions.push_back({std::move(host)});
    }
    if (mentions.empty() && !options.hosts.empty()) {
        fail("--hosts: no hosts in {}", quoted(options.hosts));
    }
    return mentions;
}

std::vector<NodeId> find_nodes(const Network& network, const std::vector<HostMention>& mentions,
                               const MachineOptions& options) {
    std::vector<NodeId> nodes;
    for (const HostMention& mention : mentions) {
        try {
            nodes.push_back(network.node(mention.name));
            if (!network.is_compute(nodes.back())) {
                fail("{} is a service node, so it cannot be in a job", quoted(mention.name));
            }
        } catch (const InputError& error) {
            fail("{}: {}",
                 mention.line > 0 ? fmt::format("{}:{}", options.allocation, mention.line) : "--hosts",
                 error.what());
        }
    }
    return nodes;
}

std::vector<NodeId> compute_nodes(const Network& network) {
    std::vector<NodeId> nodes;
    for (int node = 0, count = network.node_count(); node < count; ++node) {
        if (network.is_compute(NodeId{node})) {
            nodes.push_back(NodeId{node});
        }
    }
    return nodes;
}
} // namespace

std::span<const Option<MachineOptions>> machine_option_table() {
    static constexpr std::array<Option<MachineOptions>, 5> table{{
        {"machine", "SPEC", "torus:8x8x8, mesh:4x4, gemini:11x6x8, fattree:16x8x4 or tree:4x16x8@1,10,100",
         &MachineOptions::machine},
        {"coordinates", "FILE", "A site's own table of nodes and coordinates, for a torus, mesh or Gemini",
         &MachineOptions::coordinates},
        {"hosts", "HOSTLIST", "The job's nodes in launch order, such as nid[00008-00011] (default: all)",
         &MachineOptions::hosts},
        {"allocation", "FILE", "The same, from a file", &MachineOptions::allocation},
        {"ppn", "N", "Slots on each node (default: one for each mention of a host)", &MachineOptions::ppn},
    }};
    return table;
}

Allocation allocate_nodes(const MachineOptions& options) {
    const auto ppn = to_integer(trim(options.ppn));
    if (!options.ppn.empty() && (!ppn || *ppn < 1 || *ppn > limits::ranks)) {
        fail("--ppn: expected a whole number from 1 to {}, found {}", limits::ranks, quoted(options.ppn));
    }
    const std::vector<HostMention> mentions = mentioned_hosts(options);
    std::vector<std::string> names;
    names.reserve(mentions.size());
    for (const HostMention& mention : mentions) {
        names.push_back(mention.name);
    }
    const std::shared_ptr<const Network> network = make_network(options, names);
    if (mentions.empty()) {
        return {network, compute_nodes(*network), static_cast<int>(ppn.value_or(1))};
    }
    const std::vector<NodeId> nodes = find_nodes(*network, mentions, options);
    return ppn ? Allocation(network, nodes, static_cast<int>(*ppn)) : Allocation(network, nodes);
}
} // namespace topomgr
