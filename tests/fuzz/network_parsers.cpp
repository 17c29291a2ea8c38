#include "platforms/descriptions/saved/machine_file.hpp"
#include "platforms/descriptions/slurm/slurm.hpp"
#include "platforms/discovery/job_hosts.hpp"
#include "platforms/discovery/registry.hpp"
#include "tests/fuzz/parser.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/job/options.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/names.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>

namespace topomgr::fuzz {
namespace {
/// Legal inputs above this size are passed over, to keep the fuzzer fast.
constexpr int most_hosts = 2000;
constexpr std::int64_t surely_refused = limits::nodes;

void require(bool holds, const char* what) {
    if (!holds) {
        throw std::logic_error(what);
    }
}

/// Whether a host list in the text would take long to expand.
bool has_long_list(std::string_view text) {
    constexpr std::string_view separators = " \t\r\n=\"'{}#^\\";
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find_first_of(separators, start), text.size());
        try {
            if (hostlist_size(text.substr(start, end - start)) > most_hosts) {
                return true;
            }
        } catch (const InputError&) {
            // Not a host list.
        }
    }
    return false;
}

/// Whether the text has a number that is legal as a count or a size, and large.
bool has_large_count(std::string_view text) {
    constexpr std::string_view digits = "0123456789";
    for (std::size_t start = text.find_first_of(digits), end = 0; start != text.npos;
         start = text.find_first_of(digits, end)) {
        end = text.find_first_not_of(digits, start);
        const std::int64_t count = to_integer(text.substr(start, end - start)).value_or(0);
        if (count > most_hosts / 10 && count <= surely_refused) {
            return true;
        }
    }
    return false;
}

void check_node(const Network& network, NodeId node) {
    require(is_host_name(network.node_name(node)), "a launcher could misread this name");
    require(network.find_node(network.node_name(node)) == node, "a node does not answer to its name");
    const std::string location = network.node_location(node);
    require(location.empty() || network.find_node(location) == node, "a node is not at its location");
    require(network.port(node) < network.port_count(), "a port is out of range");
    require(int(network.router_of(node)) < network.router_count(), "a router is out of range");
    const std::vector<int> at = network.coordinates(node);
    require(at.size() == network.axes().size(), "coordinates and axes differ in number");
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
        require(at[axis] >= 0 && at[axis] < network.axes()[axis].extent, "a node is off an axis");
    }
}

void check_route(const Network& network, NodeId from, NodeId to) {
    const int hops = network.hops(from, to);
    if (hops > most_hosts) {
        return;
    }
    std::vector<LinkId> route;
    network.append_route(from, to, route);
    require(std::ssize(route) == hops, "a route is not as long as its hops");
    for (std::size_t step = 1; step < route.size(); ++step) {
        require(network.link(route[step - 1])->to == network.link(route[step])->from, "a route has a gap");
    }
    std::vector<LinkShare> loads;
    network.append_shares({from}, {to}, loads);
    for (const LinkShare& load : loads) {
        require(int(load.link) < network.link_count() && network.bandwidth(load.link) > 0, "a bad link");
        require(network.name_of(network.link(load.link)->to).find('\n') == std::string::npos,
                "a name has two lines");
    }
}

/// Where routes are shortest ones, the metric must count their hops.
void query(const Network& network, bool metric_counts_hops = true) {
    const int count = network.node_count();
    std::vector nodes{NodeId{0}, NodeId{count / 3}, NodeId{count / 2}, NodeId{count - 1}};
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    for (const NodeId node : nodes) {
        check_node(network, node);
    }
    std::erase_if(nodes,
                  [&](NodeId node) { return network.island_of(node) != network.island_of(NodeId{0}); });
    const Metric metric = network.compile_metric(nodes);
    for (int a = 0; a < std::ssize(nodes); ++a) {
        for (int b = 0; b < std::ssize(nodes); ++b) {
            check_route(network, nodes[a], nodes[b]);
            const int distance = std::visit([&](const auto& compiled) { return compiled(a, b); }, metric);
            require(!metric_counts_hops || distance == network.hops(nodes[a], nodes[b]),
                    "the metric differs from the hops");
        }
    }
}

void build_and_query(MachinePlan plan, const JobOptions& options, bool metric_counts_hops = true) {
    const std::vector<std::string> hosts{"a", "b"};
    refine_plan(plan, settings_from(options));
    query(*build_network(std::make_shared<MachinePlan>(std::move(plan)), hosts), metric_counts_hops);
}

/// A spec, and on a second line the job's hosts.
void read_spec(const Input& input) {
    const std::string spec = input.text.substr(0, input.text.find('\n'));
    if (has_long_list(input.text) ||
        (lower_case(spec).find("groups") != spec.npos && has_large_count(spec))) {
        return;
    }
    const auto hosts = expand_hostlist(std::string_view(input.text).substr(spec.size()));
    build_and_query(plan_machine_spec(spec, hosts), {}, !lower_case(trim(spec)).starts_with("tree:"));
}

void read_coordinates(const Input& input) {
    JobOptions options;
    options.coordinates = input.path;
    for (const char* spec : {"torus:8x8x8", "gemini:4x4x8"}) {
        build_and_query(plan_machine_spec(spec, {}), options);
    }
}

/// The content tells the format, so these parsers differ in their seeds only.
void read_machine(const Input& input) {
    // Without a slash, an Include cannot leave the input's folder.
    if (input.text.find('/') != input.text.npos || has_long_list(input.text)) {
        return;
    }
    const auto holds = [&](const char* text) { return input.text.find(text) != input.text.npos; };
    if ((holds("torus3d") || holds("\"ppn\"")) && has_large_count(input.text)) {
        return;
    }
    const MachinePlan plan =
        plan_machine_file(TextFile(input.path.string(), input.text), settings_from(Environment()));
    build_and_query(plan, {}, !holds("forwarding") && !holds("spec"));
    try {
        build_and_query(read_machine_file(TextFile(
                            "saved", format_machine_file(plan.network, plan.job_hosts, plan.saved_model))),
                        {}, false);
    } catch (const InputError& error) {
        throw std::logic_error(fmt::format("a machine is not read back: {}", error.what()));
    }
}

/// The tables of two switches, which have two hosts each and are joined by their ports 3 and 4.
void read_tables(const Input& input) {
    Wiring wiring;
    wiring.kind = "infiniband";
    wiring.switches = {{"left", -1, false, 0x11}, {"right", -1, false, 0x12}};
    wiring.cables = {{0, 1, {}, 3, 3}, {0, 1, {}, 4, 4}};
    for (int host = 0; host < 4; ++host) {
        wiring.hosts.push_back({fmt::format("n{}", host), {{host / 2, {}, "", 1, host % 2 + 1, host + 1}}});
    }
    JobOptions options;
    options.routes = input.path;
    build_and_query({std::move(wiring)}, options, false);
}

/// The lines are the values of the batch systems' variables, then pairs of Slurm's address and its pattern.
void read_variables(const Input& input) {
    constexpr std::array variables{"SLURM_JOB_NODELIST",  "SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE",
                                   "SLURM_CPUS_PER_TASK", "LSB_MCPU_HOSTS",       "LSB_HOSTS"};
    std::string words = input.text;
    std::ranges::replace(words, '.', ' ');
    if (has_long_list(input.text) || has_long_list(words) || has_large_count(input.text)) {
        return;
    }
    std::vector<std::string_view> lines = split(input.text, '\n');
    lines.resize(std::max(lines.size(), variables.size()));
    Environment environment;
    for (std::size_t line = 0; line < variables.size(); ++line) {
        environment.set(variables[line], std::string(lines[line]));
    }
    const JobHosts job = discover_job_hosts(environment).value_or(JobHosts{});
    for (const HostMention& mention : job.mentions) {
        require(is_host_name(mention.name), "a launcher could misread this name");
    }
    std::vector<SlurmAddress> addresses;
    for (std::size_t line = variables.size(); line + 1 < lines.size(); line += 2) {
        addresses.push_back(
            {fmt::format("n{}", addresses.size()), std::string(lines[line]), std::string(lines[line + 1])});
    }
    if (auto plan = addresses.empty() ? std::nullopt : plan_slurm_addresses(addresses)) {
        build_and_query(std::move(*plan), {});
    }
}

const Registration network_parsers{
    {"machine-spec", read_spec},    {"coordinates", read_coordinates},  {"slurm-conf", read_machine},
    {"slurm-yaml", read_machine},   {"ibnetdiscover", read_machine},    {"cray-dumps", read_machine},
    {"machine-file", read_machine}, {"forwarding-tables", read_tables}, {"batch-variables", read_variables}};
} // namespace
} // namespace topomgr::fuzz
