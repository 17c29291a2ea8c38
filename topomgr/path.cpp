#include "topomgr/path.hpp"

#include "topomgr/detail/fail.hpp"
#include "topomgr/detail/inside_routes.hpp"
#include "topomgr/detail/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
/// A core, a device, or a whole node.
struct End {
    NodeId node;
    std::string host;
    /// Null for a bare node, and for a rank on a node of unknown layout.
    const NodeLayout* layout = nullptr;
    std::optional<int> device{};
    /// For a core.
    int cpu = 0;
    int die = 0;
    /// The device through which it reaches the network, if the layout lists any.
    std::optional<int> nic{};

    [[nodiscard]] InsideRoutes routes() const { return {*layout, host}; }
    [[nodiscard]] std::string nic_name() const { return nic ? routes().device_name(*nic) : host + "/nic"; }
    [[nodiscard]] bool is_xeon_phi() const { return device && layout->devices[*device].is_xeon_phi(); }
};

std::optional<int> nearest_nic(const End& end) {
    const NodeLayout& layout = *end.layout;
    if (end.device && !layout.devices[*end.device].is_accelerator()) {
        return end.device;
    }
    const auto distance = [&](int nic) {
        return end.device ? device_distance(layout, *end.device, nic)
                          : die_distance(layout, end.die, layout.die_of_device(nic, end.die));
    };
    std::optional<int> best;
    for (int nic = 0; nic < std::ssize(layout.devices); ++nic) {
        if (layout.devices[nic].carries_traffic && (!best || distance(nic) < distance(*best))) {
            best = nic;
        }
    }
    return best;
}

End rank_end(const TopoManager& job, int rank) {
    const Location location = job.locate(rank);
    const Allocation& allocation = job.allocation();
    End end{allocation.nodes()[location.node], allocation.host(location.node)};
    if (const BoundNode* inside = allocation.inside(location.node)) {
        const Binding& binding = inside->bindings[location.place];
        end.layout = inside->layout.get();
        end.cpu = binding.cpus.front();
        end.die = inside->die_of(location.place);
        end.nic = binding.nic ? binding.nic : nearest_nic(end);
    }
    return end;
}

std::optional<int> to_rank(std::string_view text) {
    const auto rank = to_integer(text);
    return rank && *rank == static_cast<int>(*rank) ? std::optional(static_cast<int>(*rank)) : std::nullopt;
}

/// `part` is "gpu" or "nic".
End device_of_rank(const TopoManager& job, int rank, std::string_view part) {
    End end = rank_end(job, rank);
    const Location location = job.locate(rank);
    if (part == "nic") {
        end.device = end.nic;
        end.layout = end.nic ? end.layout : nullptr;
        return end;
    }
    const BoundNode* inside = job.allocation().inside(location.node);
    if (inside == nullptr || inside->bindings[location.place].gpus.empty()) {
        fail("rank {} has no GPU; give --node-layout and --gpus-per-rank", rank);
    }
    end.device = inside->bindings[location.place].gpus.front();
    return end;
}

/// The device or CPU of that name on one of the job's nodes.
std::optional<End> find_part(const Allocation& allocation, int node, std::string_view name) {
    const BoundNode* inside = allocation.inside(node);
    if (inside == nullptr) {
        return std::nullopt;
    }
    End end{allocation.nodes()[node], allocation.host(node), inside->layout.get()};
    end.device = end.layout->find_device(name);
    if (!end.device) {
        const std::int64_t cpu = name.starts_with("cpu") ? to_integer(name.substr(3)).value_or(-1) : -1;
        const std::vector<Core>& cores = end.layout->cores;
        const auto core = std::find_if(cores.begin(), cores.end(), [&](const Core& candidate) {
            return std::count(candidate.cpus.begin(), candidate.cpus.end(), cpu) > 0;
        });
        if (core == cores.end()) {
            return std::nullopt;
        }
        end.cpu = static_cast<int>(cpu);
        end.die = core->die;
    }
    end.nic = nearest_nic(end);
    return end;
}

End part_end(const Allocation& allocation, NodeId node, std::string_view name) {
    const std::span<const NodeId> nodes = allocation.nodes();
    const auto position = static_cast<int>(std::find(nodes.begin(), nodes.end(), node) - nodes.begin());
    const std::string host = allocation.network().node_name(node);
    if (position == allocation.node_count() || allocation.inside(position) == nullptr) {
        fail("the inside of {} is not known; put it in the job and give --node-layout", quoted(host));
    }
    if (auto end = find_part(allocation, position, name)) {
        return *end;
    }
    std::vector<std::string> names;
    for (const Device& device : allocation.inside(position)->layout->devices) {
        names.push_back(device.name);
    }
    fail("{} has no device or CPU {}; its devices are: {}", quoted(host), quoted(name),
         fmt::join(names, " "));
}

End named_end(const TopoManager& job, std::string_view name) {
    if (const auto rank = to_rank(name)) {
        return rank_end(job, *rank);
    }
    const std::size_t slash = name.rfind('/');
    std::string_view host = name.substr(0, slash);
    const std::string_view part = slash == std::string_view::npos ? "" : name.substr(slash + 1);
    if (const auto rank = to_rank(host); rank && (part == "gpu" || part == "nic")) {
        return device_of_rank(job, *rank, part);
    }
    constexpr std::string_view host_prefix = "host:";
    const Network& network = job.allocation().network();
    if (host.starts_with(host_prefix)) {
        host.remove_prefix(host_prefix.size());
    } else if (const auto end =
                   network.find_node(name) ? std::nullopt : find_part(job.allocation(), 0, name)) {
        return *end;
    }
    const NodeId node = network.node(host);
    return part.empty() ? End{node, network.node_name(node)} : part_end(job.allocation(), node, part);
}

std::vector<Step> steps_to_die(const End& end, int goal) {
    const InsideRoutes routes = end.routes();
    if (end.device) {
        return routes.device_to_die(*end.device, goal);
    }
    std::vector<Step> steps{
        make_step("core", fmt::format("{}/cpu{}", end.host, end.cpu), routes.die_name(end.die))};
    append(routes.between_dies(end.die, goal), steps);
    return steps;
}

std::vector<Step> steps_to_device(const End& end, int device) {
    if (end.device) {
        return end.routes().between_devices(*end.device, device);
    }
    std::vector<Step> steps = steps_to_die(end, end.die);
    append(reversed(end.routes().device_to_die(device, end.die)), steps);
    return steps;
}

std::vector<Step> steps_to_nic(const End& end) {
    if (end.layout == nullptr) {
        return {};
    }
    if (end.nic) {
        std::vector<Step> steps = steps_to_device(end, *end.nic);
        if (!steps.empty()) {
            steps.back().kind = "nic";
        }
        return steps;
    }
    const NodeLayout& layout = *end.layout;
    const int die = layout.nic_die.value_or(end.device ? layout.die_of_device(*end.device, 0) : end.die);
    std::vector<Step> steps = steps_to_die(end, die);
    steps.push_back(make_step("nic", end.routes().die_name(die), end.nic_name(),
                              layout.nic_bandwidth > 0 ? layout.link_medium : "", layout.nic_bandwidth));
    steps.back().assumed = layout.nic_hops_assumed;
    return steps;
}

std::vector<Step> steps_within_node(const End& from, const End& to) {
    if (to.device) {
        return steps_to_device(from, *to.device);
    }
    if (!from.device && from.cpu == to.cpu) {
        return {};
    }
    std::vector<Step> steps = steps_to_die(from, to.die);
    append(reversed(steps_to_die(to, to.die)), steps);
    return steps;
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
        steps.push_back(make_step("injection", from.nic_name(), name(network.router_of(from.node))));
    }
    for (const LinkId id : route) {
        const Link link = *network.link(id);
        steps.push_back(
            {"link", name(link.from), name(link.to), link.axis, link.medium, link.bandwidth, link.latency});
    }
    if (!host_links) {
        steps.push_back(make_step("injection", name(network.router_of(to.node)), to.nic_name()));
    }
}

int scif_node(const End& end) {
    if (!end.is_xeon_phi()) {
        return 0;
    }
    return static_cast<int>(to_integer(end.layout->devices[*end.device].selector).value_or(0)) + 1;
}

Path trace(const Network& network, const End& from, const End& to) {
    Path path;
    if (from.node != to.node || from.layout == nullptr || to.layout == nullptr) {
        path.steps = steps_to_nic(from);
        if (from.node != to.node) {
            append_network_steps(network, from, to, path.steps);
        }
        append(reversed(steps_to_nic(to)), path.steps);
    } else {
        path.steps = steps_within_node(from, to);
        if (from.device && to.device) {
            path.connection = connection_name(*from.layout, *from.device, *to.device);
        }
        if (from.is_xeon_phi() || to.is_xeon_phi()) {
            path.scif = {scif_node(from), scif_node(to)};
        }
    }
    if (from.is_xeon_phi() && !path.steps.empty()) {
        const std::string card = path.steps.front().from;
        path.steps.front().from += "/smpt";
        path.steps.insert(path.steps.begin(), make_step("smpt", card, card + "/smpt"));
    }
    for (const Step& step : path.steps) {
        const bool around_device = (from.device || to.device) && step.kind != "core" && step.kind != "smpt" &&
                                   step.kind != "link" && step.kind != "injection";
        path.hops += step.kind == "link" ? 1 : 0;
        path.inside_hops += step.kind == "die" || around_device ? 1 : 0;
    }
    return path;
}
} // namespace

double Path::bottleneck() const {
    double narrowest = 0;
    for (const Step& step : steps) {
        if (step.bandwidth > 0 && (narrowest == 0 || step.bandwidth < narrowest)) {
            narrowest = step.bandwidth;
        }
    }
    return narrowest;
}

std::int64_t Path::smpt_entries(std::int64_t bytes) const {
    constexpr int page_bits = 34;
    const bool translated = !steps.empty() && steps.front().kind == "smpt";
    return translated ? ((std::max<std::int64_t>(bytes, 1) - 1) >> page_bits) + 1 : 0;
}

Path path_between_ranks(const TopoManager& job, int from, int to) {
    return trace(job.allocation().network(), rank_end(job, from), rank_end(job, to));
}

Path path_between(const TopoManager& job, std::string_view from, std::string_view to) {
    return trace(job.allocation().network(), named_end(job, from), named_end(job, to));
}

std::string connection_name(const NodeLayout& layout, int a, int b) {
    const Connection connection = connection_between(layout, a, b);
    if (const DeviceLink* link = connection.link) {
        return link->medium == "nvlink" ? fmt::format("NV{}", link->lanes)
               : link->medium == "xgmi" ? "XGMI"
                                        : "XE";
    }
    return std::array{"X", "CARD", "", "PIX", "PXB", "PHB", "NODE", "SYS"}.at(
        static_cast<int>(connection.reach));
}
} // namespace topomgr
