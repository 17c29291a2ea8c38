#include "topomgr/cli/command.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/io/hostlist.hpp"
#include "topomgr/io/placement_file.hpp"
#include "topomgr/job.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace topomgr::cli {
namespace {
const NodeLayout* first_layout(const Allocation& allocation) {
    return allocation.inside(0) != nullptr ? allocation.inside(0)->layout.get() : nullptr;
}

/// Which nodes the job has, and where they and the network were found.
void describe_job(const Allocation& allocation, const MachineSources& sources, Json& info) {
    std::vector<std::string> hosts;
    std::set<RouterId> routers;
    for (int node = 0; !sources.is_whole_machine && node < allocation.node_count(); ++node) {
        hosts.push_back(allocation.host(node));
        routers.insert(allocation.network().router_of(allocation.nodes()[node]));
    }
    info["job_nodes"] = allocation.node_count();
    info["job_routers"] = sources.is_whole_machine ? Json() : Json(routers.size());
    info["hosts"] = sources.is_whole_machine ? Json() : Json(fold_hostlist(hosts));
    info["found"] = {{"hosts", sources.hosts}, {"network", sources.network}};
    info["passed_over"] = sources.passed_over;
}

Json describe(const TopoManager& job, const MachineSources& sources) {
    const Network& network = job.allocation().network();
    Json info{{"kind", network.kind()}, {"dims", Json::array()}, {"wraps", Json::array()}};
    for (const Axis& axis : network.axes()) {
        info["dims"].push_back(axis.extent);
        info["wraps"].push_back(axis.wraps);
    }
    int service_nodes = 0;
    for (int node = 0; node < network.node_count(); ++node) {
        service_nodes += network.is_compute(NodeId{node}) ? 0 : 1;
    }
    int routers = 0;
    for (int router = 0; router < network.router_count(); ++router) {
        routers += network.is_assumed(RouterId{router}) ? 0 : 1;
    }
    info["routers"] = routers;
    info["nodes"] = network.node_count();
    info["service_nodes"] = service_nodes;
    info["facts"] = Json::object();
    for (const Fact& fact : network.facts()) {
        std::visit([&](const auto& value) { info["facts"][fact.name] = value; }, fact.value);
    }
    describe_job(job.allocation(), sources, info);
    info["ranks"] = job.rank_count();
    info["t_size"] = job.t_size();
    info["node"] = nullptr;
    std::vector<std::string> assumed = network.assumptions();
    if (const NodeLayout* layout = first_layout(job.allocation())) {
        info["node"] = {{"layout", layout->name},        {"packages", layout->packages},
                        {"dies", layout->dies.size()},   {"numa_nodes", layout->numa_nodes.size()},
                        {"cores", layout->cores.size()}, {"pus", layout->cpu_count()}};
        assumed.insert(assumed.end(), layout->assumptions.begin(), layout->assumptions.end());
    }
    info["assumed"] = assumed;
    return info;
}

void print_text(const TopoManager& job, const Json& info) {
    const Network& network = job.allocation().network();
    std::vector<std::string> axes;
    for (const Axis& axis : network.axes()) {
        axes.push_back(fmt::format("{}={}{}", axis.name, axis.extent, axis.wraps ? " (wraps)" : ""));
    }
    const int service_nodes = info["service_nodes"];
    std::vector<std::vector<std::string>> rows{
        {"machine", fmt::format("{}: {}", network.kind(), fmt::join(axes, ", "))},
        {"routers", with_thousands(info["routers"])},
        {"nodes",
         with_thousands(network.node_count()) +
             (service_nodes > 0 ? fmt::format(", of which {} are service nodes", service_nodes) : "")},
        {"job", fmt::format("{} ranks on {} nodes", with_thousands(job.rank_count()),
                            with_thousands(job.allocation().node_count()))},
        {"T", fmt::format("{} = {} nodes per coordinate x {} ranks per node", job.t_size(),
                          network.port_count(), job.ranks_per_node())}};
    if (const NodeLayout* layout = first_layout(job.allocation())) {
        rows.push_back(
            {"node", fmt::format("{}: {} packages, {} dies, {} NUMA nodes, {} cores, {} threads",
                                 layout->name, layout->packages, layout->dies.size(),
                                 layout->numa_nodes.size(), layout->cores.size(), layout->cpu_count())});
    } else {
        rows.push_back({"node", "layout not known (--node-layout)"});
    }
    constexpr std::size_t longest_list = 200;
    const std::string hosts = info["hosts"].is_null() ? "all" : info["hosts"].get<std::string>();
    rows.push_back({"hosts", hosts.substr(0, longest_list) + (hosts.size() > longest_list ? "..." : "")});
    for (const auto& [name, value] : info["facts"].items()) {
        std::string label = name;
        std::ranges::replace(label, '_', ' ');
        rows.push_back({label, value.is_string() ? value.get<std::string>() : with_thousands(value)});
    }
    rows.push_back({"hosts from", info["found"]["hosts"].get<std::string>()});
    rows.push_back({"network from", info["found"]["network"].get<std::string>()});
    for (const Json& unused : info["passed_over"]) {
        rows.push_back({"passed over", unused.get<std::string>()});
    }
    for (const Json& assumption : info["assumed"]) {
        rows.push_back({"assumed", assumption.get<std::string>()});
    }
    print_table(rows);
}

struct Info final : Command {
    int run(const Context& context) override {
        MachineSources sources;
        const Allocation allocation = make_allocation(context.job, sources);
        const TopoManager job =
            context.job.mapping.empty()
                ? TopoManager(allocation)
                : TopoManager(allocation, read_placement(context.job.mapping, allocation));
        const Json info = describe(job, sources);
        context.json ? print_json(info) : print_text(job, info);
        return 0;
    }
};

const bool registered = register_command<Info>(10, "info", "Describe the machine and the job");
} // namespace
} // namespace topomgr::cli
