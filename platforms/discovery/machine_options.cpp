#include "platforms/discovery/machine_options.hpp"

#include "platforms/descriptions/saved/machine_file.hpp"
#include "platforms/discovery/job_hosts.hpp"
#include "platforms/discovery/registry.hpp"
#include "platforms/discovery/site_network.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/limits.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace topomgr {
namespace {
std::optional<int> slots_per_node(const MachineOptions& options) {
    const auto ppn = to_integer(trim(options.ppn));
    if (!options.ppn.empty() && (!ppn || *ppn < 1 || *ppn > limits::ranks)) {
        fail("--ppn: expected a whole number from 1 to {}, found {}", limits::ranks, quoted(options.ppn));
    }
    return ppn ? std::optional(static_cast<int>(*ppn)) : std::nullopt;
}

std::optional<JobHosts> given_hosts(const MachineOptions& options) {
    if (!options.allocation.empty()) {
        if (!options.hosts.empty()) {
            fail("both --hosts and --allocation name the job's nodes; give one");
        }
        return JobHosts{read_allocation_file(options.allocation), "--allocation", options.allocation};
    }
    if (options.hosts.empty()) {
        return std::nullopt;
    }
    const int ppn = slots_per_node(options).value_or(1);
    const auto expand = [&] {
        within_limit(hostlist_size(options.hosts) * std::int64_t{ppn}, limits::ranks, "slots");
        return expand_hostlist(options.hosts);
    };
    JobHosts job = mention_all(in_context("--hosts", expand), "--hosts");
    if (job.mentions.empty()) {
        fail("--hosts: no hosts in {}", quoted(options.hosts));
    }
    return job;
}

/// A flat topology leaves no trace of its name, so one from a file is taken as chosen.
void require_chosen_topology(const MachinePlan& plan, const MachineOptions& options, bool is_from_file) {
    const auto name_in = [&](const auto& network) -> std::optional<std::string> {
        if constexpr (requires { network.facts; }) {
            const auto fact = std::ranges::find(network.facts, "topology", &Fact::name);
            const auto* name = fact == network.facts.end() ? nullptr : std::get_if<std::string>(&fact->value);
            return name != nullptr ? std::optional(*name) : std::nullopt;
        }
        return is_from_file ? std::optional(options.topology) : std::nullopt;
    };
    if (options.topology.empty()) {
        return;
    }
    const std::optional<std::string> name = std::visit(name_in, plan.network);
    if (!name) {
        fail("--topology picks from a topology.yaml, and this machine is not from one; for a file, use "
             "--machine");
    }
    if (*name != options.topology) {
        fail("--topology: this machine was saved from the topology {}, and holds no other", quoted(*name));
    }
}

MachinePlan plan_network(const MachineOptions& options, std::span<const std::string> hosts,
                         std::span<const std::string> addresses, MachineSources& sources) {
    MachinePlan plan;
    bool is_from_file = !is_machine_spec(options.machine);
    if (!is_from_file) {
        plan = plan_machine_spec(options.machine, hosts);
        sources.network = "--machine";
    } else if (!options.machine.empty()) {
        plan = plan_machine_file(TextFile(options.machine), options.topology);
        sources.network = options.machine;
        // make_time_model() opens the file again.
        if (!plan.saved_model.empty() && !std::filesystem::is_regular_file(options.machine)) {
            fail("{}: a machine with a time model must be a file, not a pipe", options.machine);
        }
    } else if (auto site = sources.is_this_machine
                               ? std::nullopt
                               : discover_network(hosts, addresses, options.topology, sources.passed_over)) {
        plan = std::move(site->plan);
        sources.network = std::move(site->source);
    } else {
        sources.network = "none found";
        is_from_file = false;
    }
    require_chosen_topology(plan, options, is_from_file);
    refine_plan(plan, options);
    return plan;
}

std::shared_ptr<const Network> build(MachinePlan plan, const MachineOptions& options,
                                     std::span<const std::string> hosts, const MachineSources& sources) {
    const auto action = [&] { return build_network(std::move(plan), hosts); };
    return options.machine.empty() || is_machine_spec(options.machine) ? action()
                                                                       : in_context(sources.network, action);
}

/// A network, and the job's hosts if they are not simply all of its nodes.
struct Machine {
    std::shared_ptr<const Network> network;
    std::optional<JobHosts> job;
    MachineSources sources;

    /// `kept_plan` receives what the network was built from.
    explicit Machine(const MachineOptions& options, MachinePlan* kept_plan = nullptr)
        : job(given_hosts(options)) {
        if (!job && options.machine.empty() && !(job = discover_job_hosts())) {
            job = mention_all({this_host_name()}, "this machine, outside any job");
            sources.is_this_machine = true;
        }
        std::vector<std::string> names = job ? job->names() : std::vector<std::string>{};
        MachinePlan plan = plan_network(options, names, {}, sources);
        if (!job && !plan.job_hosts.empty()) {
            job = mention_all(plan.job_hosts, "the job saved in " + options.machine);
        }
        // A file may be this cluster's, or one that is only being studied here.
        std::optional<JobHosts> around =
            job || is_machine_spec(options.machine) ? std::nullopt : discover_job_hosts();
        if (kept_plan != nullptr) {
            *kept_plan = plan;
        }
        network = build(std::move(plan), options, around ? around->names() : std::move(names), sources);
        const auto is_known = [&](const HostMention& host) {
            return network->find_host(host.name).has_value();
        };
        if (around && std::ranges::any_of(around->mentions, is_known)) {
            job = std::move(around);
        } else if (around) {
            sources.passed_over.push_back(around->source + " names no node of this machine");
        }
        sources.is_whole_machine = !job;
        sources.hosts = job ? job->source : "all of the machine's compute nodes";
    }
};

/// The node of each mention, and the name that the launcher has for a node where the network's would not do.
struct FoundNodes {
    std::vector<NodeId> nodes;
    std::unordered_map<NodeId, std::string_view> launcher_names;

    FoundNodes(const Network& network, const JobHosts& job, const MachineOptions& options) {
        const HostMention* previous = nullptr;
        for (const HostMention& mention : job.mentions) {
            try {
                const bool repeats = previous != nullptr && previous->name == mention.name;
                nodes.push_back(repeats ? nodes.back() : find(network, mention.name));
                previous = &mention;
            } catch (const InputError& error) {
                fail("{}: {}{}", mention.line > 0 ? fmt::format("{}:{}", job.file, mention.line) : job.source,
                     error.what(), hint(network, options));
            }
        }
    }

private:
    static const char* hint(const Network& network, const MachineOptions& options) {
        if (!options.rails.empty()) {
            return " (of those on the selected --rails)";
        }
        const bool is_indexed = network.shape() == NetworkShape::grid && network.node_name(NodeId{0}) == "0";
        return is_indexed && options.coordinates.empty() ? "; --coordinates gives them a site's own names"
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

Allocation allocate(const Machine& machine, const MachineOptions& options) {
    if (machine.job) {
        return allocate_hosts(machine.network, *machine.job, options);
    }
    const int ppn = slots_per_node(options).value_or(1);
    within_limit(std::int64_t{machine.network->node_count()} * ppn, limits::ranks, "slots");
    return {machine.network, compute_nodes(*machine.network), ppn};
}
} // namespace

Allocation allocate_hosts(const std::shared_ptr<const Network>& network, const JobHosts& job,
                          const MachineOptions& options) {
    const std::optional<int> ppn = slots_per_node(options);
    const FoundNodes found(*network, job, options);
    Allocation allocation = ppn ? Allocation(network, found.nodes, *ppn) : Allocation(network, found.nodes);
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

std::span<const Option<MachineOptions>> machine_option_table() {
    static constexpr std::array<Option<MachineOptions>, 8> table{{
        {"machine", "SPEC|FILE",
         "torus:8x8x8, mesh:4x4, gemini:11x6x8, fattree:16x8x4, tree:4x16x8@1,10,100, dragonfly:9x6x16x4, or "
         "a Slurm, InfiniBand, Cray or saved file (default: discovered)",
         &MachineOptions::machine},
        {"coordinates", "FILE", "A site's own table of nodes and coordinates, for a torus, mesh or Gemini",
         &MachineOptions::coordinates},
        {"routes", "PATH", "InfiniBand forwarding tables from ibroute or dump_fts: a file or a folder",
         &MachineOptions::routes},
        {"rails", "LIST", "The adapters or leaf switches to use, such as mlx5_[0-1]; ^LIST leaves them out",
         &MachineOptions::rails},
        {"topology", "NAME", "One of the topologies in Slurm's topology.yaml (default: the cluster's)",
         &MachineOptions::topology},
        {"hosts", "HOSTLIST",
         "The job's nodes in launch order, such as nid[00008-00011] (default: the batch job's, or else all)",
         &MachineOptions::hosts},
        {"allocation", "FILE", "The same, from a file", &MachineOptions::allocation},
        {"ppn", "N", "Slots on each node (default: one for each mention of a host)", &MachineOptions::ppn},
    }};
    return table;
}

std::shared_ptr<const Network> make_network(const MachineOptions& options,
                                            std::span<const std::string> hosts) {
    return make_network(options, hosts, {});
}

std::shared_ptr<const Network> make_network(const MachineOptions& options, std::span<const std::string> hosts,
                                            std::span<const std::string> addresses) {
    MachineSources sources;
    MachinePlan plan = plan_network(options, hosts, addresses, sources);
    return build(std::move(plan), options, hosts, sources);
}

Allocation allocate_nodes(const MachineOptions& options) {
    return allocate(Machine(options), options);
}

Allocation allocate_nodes(const MachineOptions& options, MachineSources& sources) {
    const Machine machine(options);
    sources = machine.sources;
    return allocate(machine, options);
}

std::string format_machine(const MachineOptions& options) {
    MachinePlan plan;
    const Machine machine(options, &plan);
    const Allocation allocation = allocate(machine, options);
    plan.job_hosts.clear();
    const bool has_job = machine.job || !options.ppn.empty();
    const int slots = has_job ? within_limit(allocation.slot_count(), most_saved_slots, "slots to save") : 0;
    for (int slot = 0; slot < slots; ++slot) {
        plan.job_hosts.push_back(allocation.host(allocation.node_of(slot)));
    }
    return format_machine_file(plan);
}
} // namespace topomgr
