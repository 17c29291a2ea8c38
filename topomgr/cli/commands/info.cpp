#include "topomgr/cli/command.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/io/hosts/hostlist.hpp"

#include <fmt/format.h>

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
    info["hostlist"] = sources.is_whole_machine ? Json() : Json(fold_hostlist(hosts));
    info["found"] = {{"hosts", sources.hosts}, {"network", sources.network}};
    info["passed_over"] = sources.passed_over;
}

Json describe(const Job& job) {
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
    info["routers"] = job.known_routers();
    info["nodes"] = network.node_count();
    info["service_nodes"] = service_nodes;
    info["facts"] = Json::object();
    for (const Fact& fact : network.facts()) {
        std::visit([&](const auto& value) { info["facts"][fact.name] = value; }, fact.value);
    }
    describe_job(job.allocation(), job.sources(), info);
    info["ranks"] = job.ranks().rank_count();
    info["t_size"] = job.ranks().t_size();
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
    Table rows{
        {"machine", fmt::format("{}: {}", network.kind(), fmt::join(axes, ", "))},
        {"routers", with_thousands(info["routers"])},
        {"nodes", with_thousands(network.node_count()) +
                      (service_nodes > 0 ? ", including " + counted(service_nodes, "service node") : "")},
        {"job", fmt::format("{} on {}", counted(job.rank_count(), "rank"),
                            counted(job.allocation().node_count(), "node"))},
        {"T", fmt::format("{} = {} per coordinate x {} per node", job.t_size(),
                          counted(network.port_count(), "node"), counted(job.ranks_per_node(), "rank"))}};
    if (const NodeLayout* layout = first_layout(job.allocation())) {
        rows.push_back(
            {"node", fmt::format("{}: {}, {}, {}, {}, {}", layout->name, counted(layout->packages, "package"),
                                 counted(std::ssize(layout->dies), "die"),
                                 counted(std::ssize(layout->numa_nodes), "NUMA node"),
                                 counted(std::ssize(layout->cores), "core"),
                                 counted(layout->cpu_count(), "thread"))});
    } else {
        rows.push_back({"node", "layout not known (--node-layout)"});
    }
    constexpr std::size_t longest_list = 200;
    const std::string hosts = info["hostlist"].is_null() ? "all" : info["hostlist"].get<std::string>();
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
    void declare(Arguments& arguments) override { declare_json(arguments, json); }

    int run(const Settings& settings) override {
        const Job job(settings);
        const Json info = describe(job);
        json ? print_json(info) : print_text(job.ranks(), info);
        return 0;
    }

    bool json = false;
};

const bool has_info = register_command<Info>({
    .order = 10,
    .name = "info",
    .summary = "Describe the machine and the job",
    .details = "It says where the hosts and the network were found, and what is assumed.",
    .example = "topomgr info --machine gemini:11x6x8 --node-layout xe6-interlagos --ppn 32",
});
} // namespace
} // namespace topomgr::cli
