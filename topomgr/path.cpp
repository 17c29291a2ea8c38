#include "topomgr/path.hpp"

#include "topomgr/detail/fail.hpp"
#include "topomgr/detail/strings.hpp"

#include <algorithm>
#include <limits>

namespace topomgr {
namespace {
struct End {
    NodeId node;
    std::string host;
    /// Null for a bare node, and for a rank on a node of unknown layout.
    const BoundNode* inside = nullptr;
    int place = 0;

    [[nodiscard]] int die() const { return inside->die_of(place); }
    [[nodiscard]] std::string core_name() const {
        return fmt::format("{}/cpu{}", host, inside->bindings[place].cpus.front());
    }
    [[nodiscard]] std::string die_name(int index) const { return fmt::format("{}/die{}", host, index); }
    [[nodiscard]] std::string nic_name() const { return host + "/nic"; }
};

End rank_end(const TopoManager& job, int rank) {
    const Location location = job.locate(rank);
    const Allocation& allocation = job.allocation();
    return {allocation.nodes()[location.node], allocation.host(location.node),
            allocation.inside(location.node), location.place};
}

End named_end(const TopoManager& job, std::string_view name) {
    if (const auto rank = to_integer(name); rank && *rank == static_cast<int>(*rank)) {
        return rank_end(job, static_cast<int>(*rank));
    }
    constexpr std::string_view host_prefix = "host:";
    const Network& network = job.allocation().network();
    const NodeId node = network.node(name.starts_with(host_prefix) ? name.substr(host_prefix.size()) : name);
    return {node, network.node_name(node)};
}

Step plain_step(std::string kind, std::string from, std::string to) {
    Step step;
    step.kind = std::move(kind);
    step.from = std::move(from);
    step.to = std::move(to);
    return step;
}

/// From the end's core to a die of its node.
std::vector<Step> steps_to_die(const End& end, int goal) {
    const NodeLayout& layout = *end.inside->layout;
    std::vector<Step> steps{plain_step("core", end.core_name(), end.die_name(end.die()))};
    const std::vector<int> dies = layout.die_route(end.die(), goal);
    for (std::size_t i = 1; i < dies.size(); ++i) {
        Step& step = steps.emplace_back(plain_step("die", end.die_name(dies[i - 1]), end.die_name(dies[i])));
        step.medium = layout.link_medium;
        step.assumed = layout.nic_hops_assumed;
        for (const DieLink& link : layout.die_links) {
            if (std::minmax(link.a, link.b) == std::minmax(dies[i - 1], dies[i])) {
                step.bandwidth = link.bandwidth;
            }
        }
    }
    return steps;
}

std::vector<Step> steps_to_nic(const End& end) {
    if (end.inside == nullptr) {
        return {};
    }
    const NodeLayout& layout = *end.inside->layout;
    const int die = layout.nic_die.value_or(end.die());
    std::vector<Step> steps = steps_to_die(end, die);
    Step& step = steps.emplace_back(plain_step("nic", end.die_name(die), end.nic_name()));
    step.medium = layout.nic_bandwidth > 0 ? layout.link_medium : "";
    step.bandwidth = layout.nic_bandwidth;
    step.assumed = layout.nic_hops_assumed;
    return steps;
}

void append_reversed(std::vector<Step> outward, std::vector<Step>& steps) {
    for (auto step = outward.rbegin(); step != outward.rend(); ++step) {
        std::swap(step->from, step->to);
        steps.push_back(std::move(*step));
    }
}

void append_network_steps(const Network& network, const End& from, const End& to, std::vector<Step>& steps) {
    std::vector<LinkId> route;
    network.append_route(from.node, to.node, route);
    const auto name = [&](LinkEnd end) {
        const auto* node = std::get_if<NodeId>(&end);
        return node == nullptr ? network.name_of(end) : (*node == from.node ? from : to).nic_name();
    };
    const bool host_links = !route.empty() && std::holds_alternative<NodeId>(network.link(route[0])->from);
    if (!host_links) {
        steps.push_back(plain_step("injection", from.nic_name(), name(network.router_of(from.node))));
    }
    for (const LinkId id : route) {
        const Link link = *network.link(id);
        steps.push_back(
            {"link", name(link.from), name(link.to), link.axis, link.medium, link.bandwidth, link.latency});
    }
    if (!host_links) {
        steps.push_back(plain_step("injection", name(network.router_of(to.node)), to.nic_name()));
    }
}

Path trace(const Network& network, const End& from, const End& to) {
    Path path;
    if (from.node != to.node || from.inside == nullptr || to.inside == nullptr) {
        path.steps = steps_to_nic(from);
        if (from.node != to.node) {
            append_network_steps(network, from, to, path.steps);
        }
        append_reversed(steps_to_nic(to), path.steps);
    } else if (from.core_name() != to.core_name()) {
        path.steps = steps_to_die(from, to.die());
        append_reversed(steps_to_die(to, to.die()), path.steps);
    }
    for (const Step& step : path.steps) {
        path.hops += step.kind == "link" ? 1 : 0;
        path.inside_hops += step.kind == "die" ? 1 : 0;
    }
    return path;
}
} // namespace

double Path::seconds(std::int64_t bytes) const {
    double latency = 0;
    double narrowest = std::numeric_limits<double>::infinity();
    for (const Step& step : steps) {
        latency += step.latency;
        narrowest = step.bandwidth > 0 ? std::min(narrowest, step.bandwidth) : narrowest;
    }
    return latency + static_cast<double>(bytes) / narrowest;
}

Path path_between_ranks(const TopoManager& job, int from, int to) {
    return trace(job.allocation().network(), rank_end(job, from), rank_end(job, to));
}

Path path_between(const TopoManager& job, std::string_view from, std::string_view to) {
    return trace(job.allocation().network(), named_end(job, from), named_end(job, to));
}
} // namespace topomgr
