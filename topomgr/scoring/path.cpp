#include "topomgr/scoring/path.hpp"

#include "topomgr/scoring/path_ends.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
std::vector<Step> steps_to_die(const PathEnd& end, int goal) {
    const InsideRoutes routes = end.routes();
    if (end.device) {
        return routes.device_to_die(*end.device, goal);
    }
    std::vector<Step> steps{
        make_step("core", fmt::format("{}/cpu{}", end.host, end.cpu), routes.die_name(end.die))};
    append(routes.between_dies(end.die, goal), steps);
    return steps;
}

std::vector<Step> steps_to_device(const PathEnd& end, int device) {
    if (end.device) {
        return end.routes().between_devices(*end.device, device);
    }
    std::vector<Step> steps = steps_to_die(end, end.die);
    append(reversed(end.routes().device_to_die(device, end.die)), steps);
    return steps;
}

std::vector<Step> steps_to_nic(const PathEnd& end) {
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

std::vector<Step> steps_within_node(const PathEnd& from, const PathEnd& to) {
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

void append_network_steps(const Network& network, const PathEnd& from, const PathEnd& to,
                          std::vector<Step>& steps) {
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

int scif_node(const PathEnd& end) {
    if (!end.is_xeon_phi()) {
        return 0;
    }
    return static_cast<int>(to_integer(end.layout->devices[*end.device].selector).value_or(0)) + 1;
}

Path trace(const Network& network, const PathEnd& from, const PathEnd& to) {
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
