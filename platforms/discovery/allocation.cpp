#include "topomgr/job.hpp"

#include "platforms/machine_options.hpp"
#include "platforms/node/node_options.hpp"
#include "topomgr/detail/fail.hpp"
#include "topomgr/io/detail/placement_hosts.hpp"
#include "topomgr/io/hostlist.hpp"

#include <set>

namespace topomgr {
namespace {
/// The hosts of the placement, where the nodes that were found are only a default that could not hold it.
std::vector<std::string> hosts_from_placement(const JobOptions& options, const MachineSources& sources) {
    const bool one_slot_each = sources.is_whole_machine && options.ppn.empty();
    if (options.mapping.empty() || !(sources.is_this_machine || one_slot_each)) {
        return {};
    }
    std::vector<std::string> hosts = read_placement_hosts(options.mapping);
    const bool repeats = std::set<std::string>(hosts.begin(), hosts.end()).size() < hosts.size();
    return sources.is_this_machine || repeats ? hosts : std::vector<std::string>{};
}
} // namespace

Allocation make_allocation(const JobOptions& options, MachineSources& sources) {
    JobOptions completed = options;
    Allocation nodes = allocate_nodes(options, sources);
    if (const auto hosts = hosts_from_placement(options, sources); !hosts.empty()) {
        completed.hosts = fold_hostlist(hosts);
        nodes = in_context(options.mapping, [&] { return allocate_nodes(completed, sources); });
        sources.hosts = options.mapping;
    }
    if (sources.is_this_machine && options.node_layout.empty()) {
        completed.node_layout = "local";
    }
    nodes = with_node_layouts(nodes, completed);
    return options.mapping.empty() ? nodes : with_placement_cores(options.mapping, nodes);
}
} // namespace topomgr
