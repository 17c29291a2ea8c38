#include "platforms/discovery/machine.hpp"

#include "platforms/descriptions/saved/machine_file.hpp"
#include "platforms/discovery/job_hosts.hpp"
#include "platforms/discovery/registry.hpp"
#include "platforms/discovery/site_network.hpp"
#include "platforms/discovery/slurm_site.hpp"
#include "topomgr/io/hosts/allocation_file.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/limits.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace topomgr {
namespace {
std::optional<JobHosts> given_hosts(const Settings& settings) {
    const std::string& list = settings["hosts"];
    if (const std::string& file = settings["allocation"]; !file.empty()) {
        if (!list.empty()) {
            fail("both --hosts and --allocation name the job's nodes; give one");
        }
        return JobHosts{read_allocation_file(TextFile(file), {settings, "allocation"}), "--allocation", file};
    }
    if (list.empty()) {
        return std::nullopt;
    }
    const int ppn = settings.count("ppn", 1);
    const auto expand = [&] {
        HostRuns runs;
        runs.add(list);
        within_limit(runs.size() * ppn, limits::ranks, "slots");
        return runs.mentions();
    };
    JobHosts job{in_context("--hosts", expand), "--hosts"};
    if (job.mentions.empty()) {
        fail("--hosts: no hosts in {}", quoted(list));
    }
    return job;
}

/// A flat topology leaves no trace of its name, so one from a file is taken as chosen.
void require_chosen_topology(const MachinePlan& plan, const std::string& topology, bool is_from_file) {
    const auto name_in = [&](const auto& network) -> std::optional<std::string> {
        if constexpr (requires { network.facts; }) {
            const auto fact = std::ranges::find(network.facts, "topology", &Fact::name);
            const auto* name = fact == network.facts.end() ? nullptr : std::get_if<std::string>(&fact->value);
            return name != nullptr ? std::optional(*name) : std::nullopt;
        }
        return is_from_file ? std::optional(topology) : std::nullopt;
    };
    if (topology.empty()) {
        return;
    }
    const std::optional<std::string> name = std::visit(name_in, plan.network);
    if (!name) {
        fail("--topology picks from a topology.yaml, and this machine is not from one; for a file, use "
             "--machine");
    }
    if (*name != topology) {
        fail("--topology: this machine was saved from the topology {}, and holds no other", quoted(*name));
    }
}

std::shared_ptr<const MachinePlan> plan_network(const Settings& settings, std::span<const std::string> hosts,
                                                MachineSources& sources) {
    const std::string& machine = settings["machine"];
    MachinePlan plan;
    bool is_from_file = !is_machine_spec(machine);
    if (!is_from_file) {
        plan = plan_machine_spec(machine, hosts);
        sources.network = "--machine";
    } else if (!machine.empty()) {
        plan = plan_machine_file(TextFile(machine), settings);
        sources.network = machine;
    } else if (auto site = sources.is_this_machine
                               ? std::nullopt
                               : discover_network(hosts, {}, settings, sources.passed_over)) {
        plan = std::move(site->plan);
        sources.network = std::move(site->source);
    } else {
        sources.network = "none found";
        is_from_file = false;
    }
    require_chosen_topology(plan, settings["topology"], is_from_file);
    refine_plan(plan, settings);
    return std::make_shared<const MachinePlan>(std::move(plan));
}

void build(Machine& machine, const Settings& settings, std::span<const std::string> hosts) {
    const auto action = [&] { return build_network(machine.plan, hosts); };
    const bool is_file = settings.has("machine") && !is_machine_spec(settings["machine"]);
    machine.network = is_file ? in_context(machine.sources.network, action) : action();
}

/// A step that was launched from a placement's host file has its ranks in that order, but not its slots.
std::optional<JobHosts> batch_job(const Settings& settings) {
    Environment environment = settings.environment();
    if (settings.has("mapping") && environment.find("SLURM_STEP_NUM_TASKS") &&
        environment["SLURM_DISTRIBUTION"].starts_with("arbitrary")) {
        environment.set("SLURM_DISTRIBUTION", "block");
    }
    return discover_job_hosts(environment);
}

std::optional<JobHosts> hosts_of_placement(const std::function<JobHosts()>& placed_hosts) {
    JobHosts job = placed_hosts ? placed_hosts() : JobHosts{};
    return job.mentions.empty() ? std::nullopt : std::optional(std::move(job));
}

/// A Slurm that lays tasks out by its topology takes hosts by their first leaf switch or block, as it lists
/// those, and on a ring or torus by their place.
void follow_slurms_topology(JobHosts& job, const Machine& machine, const Environment& environment) {
    const Network& network = *machine.network;
    const auto position = [&](const HostMention& host) {
        const std::optional<NodeId> node = network.find_host(host.name);
        return node ? int(network.router_of(*node)) : 0;
    };
    const bool is_slurms = network.kind() == "slurm" || machine.sources.network.starts_with("Slurm");
    if (job.is_in_slurms_blocks && is_slurms && !std::ranges::is_sorted(job.mentions, {}, position) &&
        SlurmSite(environment).lays_out_by_topology()) {
        std::ranges::stable_sort(job.mentions, {}, position);
        job.source += ", in the order of its topology";
    }
}

/// The node of each mention, and the name that the launcher has for a node where the network's would not do.
struct FoundNodes {
    std::vector<NodeId> nodes;
    std::unordered_map<NodeId, std::string_view> launcher_names;

    FoundNodes(const Network& network, const JobHosts& job, const Settings& settings) {
        const HostMention* previous = nullptr;
        for (const HostMention& mention : job.mentions) {
            try {
                const bool repeats = previous != nullptr && previous->name == mention.name;
                nodes.push_back(repeats ? nodes.back() : find(network, mention.name));
                previous = &mention;
            } catch (const InputError& error) {
                fail("{}: {}{}", mention.line > 0 ? fmt::format("{}:{}", job.file, mention.line) : job.source,
                     error.what(), hint(network, settings));
            }
        }
    }

private:
    static const char* hint(const Network& network, const Settings& settings) {
        if (settings.has("rails")) {
            return " (of those on the selected --rails)";
        }
        const bool is_indexed = network.shape() == NetworkShape::grid && network.node_name(NodeId{0}) == "0";
        return is_indexed && !settings.has("coordinates") ? "; --coordinates gives them a site's own names"
                                                          : "";
    }

    NodeId find(const Network& network, const std::string& name) {
        const NodeId node = network.node(name);
        if (!network.is_compute(node)) {
            fail("{} is a service node, so it cannot be in a job", quoted(name));
        }
        const std::string own = network.node_name(node);
        if (own != name && (has_domain(name) || lower_case(without_domain(own)) == lower_case(name))) {
            const std::string_view first = launcher_names.try_emplace(node, name).first->second;
            if (has_domain(first) && has_domain(name) && lower_case(first) != lower_case(name)) {
                fail("{} and {} would both be the machine's {}", quoted(first), quoted(name), quoted(own));
            }
        }
        return node;
    }
};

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

Machine find_machine(const Settings& settings, const std::function<JobHosts()>& placed_hosts) {
    Machine machine;
    MachineSources& sources = machine.sources;
    std::optional<JobHosts>& job = machine.hosts = given_hosts(settings);
    if (!job && !settings.has("machine") && !(job = batch_job(settings)) &&
        !(job = hosts_of_placement(placed_hosts))) {
        job = mention_all({this_host_name()}, "this machine, outside any job");
        sources.is_this_machine = true;
    }
    std::vector<std::string> names = job ? job->names() : std::vector<std::string>{};
    machine.plan = plan_network(settings, names, sources);
    // A file or a preset may be this cluster's, or one that is only being studied here.
    std::optional<JobHosts> around = job || (is_machine_spec(settings["machine"]) && !machine.plan->is_preset)
                                         ? std::nullopt
                                         : batch_job(settings);
    if (!job && !machine.plan->job_hosts.empty()) {
        job = mention_all(machine.plan->job_hosts, "the job saved in " + settings["machine"]);
    }
    build(machine, settings, around ? around->names() : job ? job->names() : std::move(names));
    const auto is_known = [&](const HostMention& host) {
        return machine.network->find_host(host.name).has_value();
    };
    if (around && std::ranges::any_of(around->mentions, is_known)) {
        job = std::move(around);
    } else if (around) {
        sources.passed_over.push_back(around->source + " names no node of this machine");
        sources.is_foreign_to_batch_job = true;
    }
    if (job) {
        follow_slurms_topology(*job, machine, settings.environment());
    } else {
        job = hosts_of_placement(placed_hosts);
    }
    sources.is_batch_job = job && job->is_discovered;
    sources.components = job ? job->components : 1;
    sources.is_whole_machine = !job;
    sources.hosts = job ? job->source : "all of the machine's compute nodes";
    return machine;
}

Allocation allocate_slots(const Machine& machine, const Settings& settings) {
    const std::shared_ptr<const Network>& network = machine.network;
    const int ppn = settings.count("ppn", 1);
    if (!machine.hosts) {
        within_limit(std::int64_t{network->node_count()} * ppn, limits::ranks, "slots");
        return {network, compute_nodes(*network), ppn};
    }
    const FoundNodes found(*network, *machine.hosts, settings);
    Allocation allocation =
        settings.has("ppn") ? Allocation(network, found.nodes, ppn) : Allocation(network, found.nodes);
    if (found.launcher_names.empty()) {
        return allocation;
    }
    std::vector<std::string> names;
    for (const NodeId node : allocation.nodes()) {
        const auto name = found.launcher_names.find(node);
        names.push_back(name != found.launcher_names.end() ? std::string(name->second)
                                                           : network->node_name(node));
    }
    return allocation.with_host_names(std::move(names));
}

std::string describe_live_network(const Settings& settings, std::span<const std::string> hosts,
                                  std::span<const std::string> addresses) {
    if (settings.has("machine")) {
        return {};
    }
    std::vector<std::string> passed_over;
    const auto site = discover_network(hosts, addresses, settings, passed_over);
    return format_machine_file(site ? site->plan.network : NetworkPlan{});
}

Machine make_live_machine(const Settings& settings, std::span<const std::string> hosts,
                          std::string_view description) {
    Machine machine;
    if (description.empty()) {
        machine.plan = plan_network(settings, hosts, machine.sources);
    } else {
        MachinePlan plan = read_machine_file(TextFile("the discovered network", description));
        refine_plan(plan, settings);
        machine.plan = std::make_shared<const MachinePlan>(std::move(plan));
    }
    build(machine, settings, hosts);
    return machine;
}
} // namespace topomgr
