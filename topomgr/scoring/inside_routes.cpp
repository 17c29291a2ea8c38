#include "topomgr/scoring/inside_routes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace topomgr {
namespace {
/// From the one that the device is plugged into, up to the host bridge.
std::vector<int> bridges_above(const NodeLayout& layout, const Device& device) {
    std::vector<int> chain;
    for (auto bridge = device.bridge; bridge; bridge = layout.bridges[*bridge].parent) {
        chain.push_back(*bridge);
    }
    return chain;
}

std::optional<int> lowest_common_bridge(const NodeLayout& layout, const Device& a, const Device& b) {
    const std::vector<int> first = bridges_above(layout, a);
    const std::vector<int> second = bridges_above(layout, b);
    const auto found = std::find_first_of(first.begin(), first.end(), second.begin(), second.end());
    return found == first.end() ? std::nullopt : std::optional(*found);
}

const DeviceLink* link_to(const Device& device, DeviceLink::To to, const std::string& peer = "") {
    const auto found = std::find_if(device.links.begin(), device.links.end(), [&](const DeviceLink& link) {
        return link.to == to && link.peer == peer;
    });
    return found == device.links.end() ? nullptr : &*found;
}

const DeviceLink* direct_link(const Device& a, const Device& b) {
    for (const auto* link :
         {link_to(a, DeviceLink::To::device, b.id), link_to(b, DeviceLink::To::device, a.id)}) {
        if (link != nullptr) {
            return link;
        }
    }
    const DeviceLink* up = link_to(a, DeviceLink::To::fabric);
    const DeviceLink* down = link_to(b, DeviceLink::To::fabric);
    return up == nullptr || down == nullptr ? nullptr : down->bandwidth < up->bandwidth ? down : up;
}

/// The dies at which traffic between two devices enters and leaves the processors.
std::pair<int, int> dies_between(const NodeLayout& layout, int a, int b) {
    const std::vector<int>& near = layout.devices[b].dies;
    const int from = layout.die_of_device(a, near.empty() ? 0 : near.front());
    return {from, layout.die_of_device(b, from)};
}
} // namespace

Connection connection_between(const NodeLayout& layout, int a, int b) {
    const Device& first = layout.devices.at(a);
    const Device& second = layout.devices.at(b);
    if (a == b) {
        return {Reach::same};
    }
    if (first.card == second.card && first.is_accelerator() && first.pci == second.pci) {
        return {Reach::card};
    }
    if (const DeviceLink* link = direct_link(first, second)) {
        return {Reach::direct, link};
    }
    if (first.card == second.card) {
        return {Reach::one_switch};
    }
    if (const auto common = lowest_common_bridge(layout, first, second)) {
        if (!layout.bridges[*common].parent) {
            return {Reach::host_bridge};
        }
        return {first.bridge == second.bridge ? Reach::one_switch : Reach::switches};
    }
    const auto [from, to] = dies_between(layout, a, b);
    const bool together =
        first.numa && first.numa == second.numa && layout.dies[from].package == layout.dies[to].package;
    return {together ? Reach::numa_node : Reach::system};
}

int die_distance(const NodeLayout& layout, int a, int b) {
    return layout.die_hops(a, b) + (layout.dies[a].package != layout.dies[b].package ? 2 : 0);
}

int device_distance(const NodeLayout& layout, int a, int b) {
    const Connection connection = connection_between(layout, a, b);
    switch (connection.reach) {
    case Reach::same:
        return 0;
    case Reach::card:
        return 2;
    case Reach::direct: {
        // Time per byte, on a scale where one NVLink of 25 GB/s takes 30. Two dies of a card are nearer
        // still.
        const double bandwidth = std::max(connection.link->bandwidth, 20e9);
        const int distance = 4 + static_cast<int>(std::lround(650e9 / bandwidth));
        return distance - (layout.devices[a].card == layout.devices[b].card ? 1 : 0);
    }
    case Reach::system: {
        const auto [from, to] = dies_between(layout, a, b);
        return 70 + 10 * die_distance(layout, from, to);
    }
    default:
        return 50 + 5 * (static_cast<int>(connection.reach) - static_cast<int>(Reach::one_switch));
    }
}

std::string InsideRoutes::die_name(int die) const {
    return fmt::format("{}/die{}", host_, die);
}

std::string InsideRoutes::device_name(int device) const {
    return fmt::format("{}/{}", host_, layout_->devices[device].name);
}

std::vector<Step> InsideRoutes::between_dies(int from, int to) const {
    std::vector<Step> steps;
    const std::vector<int> dies = layout_->die_route(from, to);
    for (std::size_t i = 1; i < dies.size(); ++i) {
        Step& step = steps.emplace_back(
            make_step("die", die_name(dies[i - 1]), die_name(dies[i]), layout_->link_medium));
        step.assumed = layout_->nic_hops_assumed;
        for (const DieLink& link : layout_->die_links) {
            if (std::minmax(link.a, link.b) == std::minmax(dies[i - 1], dies[i])) {
                step.bandwidth = link.bandwidth;
            }
        }
    }
    return steps;
}

std::vector<Step> InsideRoutes::climb(int device, std::optional<int> top, int die) const {
    const Device& start = layout_->devices[device];
    std::vector<Step> steps;
    std::string at = device_name(device);
    double bandwidth = start.bandwidth;
    for (const int bridge : bridges_above(*layout_, start)) {
        const std::string next = fmt::format("{}/{}", host_, layout_->bridges[bridge].name);
        steps.push_back(make_step("pcie", at, next, "pcie", bandwidth));
        if (bridge == top) {
            return steps;
        }
        at = next;
        bandwidth = layout_->bridges[bridge].bandwidth;
    }
    steps.push_back(start.bridge ? make_step("host-bridge", at, die_name(die))
                                 : make_step("pcie", at, die_name(die), "pcie", bandwidth));
    steps.back().assumed = start.dies.empty();
    return steps;
}

std::vector<Step> InsideRoutes::device_to_die(int device, int die) const {
    const int near = layout_->die_of_device(device, die);
    std::vector<Step> steps = climb(device, std::nullopt, near);
    const DeviceLink* link = link_to(layout_->devices[device], DeviceLink::To::package);
    if (link != nullptr && link->package == layout_->dies[near].package) {
        steps = {make_step(link->medium, device_name(device), die_name(near), link->medium, link->bandwidth)};
    }
    append(between_dies(near, die), steps);
    return steps;
}

std::vector<Step> InsideRoutes::between_devices(int from, int to) const {
    const Device& source = layout_->devices[from];
    const Device& target = layout_->devices[to];
    const Connection connection = connection_between(*layout_, from, to);
    if (connection.reach == Reach::same) {
        return {};
    }
    if (connection.reach == Reach::card) {
        return {make_step("card", device_name(from), device_name(to))};
    }
    if (const DeviceLink* link = connection.link) {
        if (link->to == DeviceLink::To::device) {
            return {
                make_step(link->medium, device_name(from), device_name(to), link->medium, link->bandwidth)};
        }
        const std::string fabric = host_ + "/nvswitch";
        const auto width = [](const Device& end) { return link_to(end, DeviceLink::To::fabric)->bandwidth; };
        return {make_step(link->medium, device_name(from), fabric, "nvswitch", width(source)),
                make_step(link->medium, fabric, device_name(to), "nvswitch", width(target))};
    }
    const auto [first_die, last_die] = dies_between(*layout_, from, to);
    // A Xeon Phi has no window onto a peer: it reaches it by the host's addresses.
    const auto common = source.is_xeon_phi() && target.is_xeon_phi()
                            ? std::nullopt
                            : lowest_common_bridge(*layout_, source, target);
    std::vector<Step> steps = common ? climb(from, common, first_die) : device_to_die(from, last_die);
    append(reversed(common ? climb(to, common, last_die) : device_to_die(to, last_die)), steps);
    return steps;
}

Step make_step(std::string kind, std::string from, std::string to, std::string medium, double bandwidth) {
    Step step;
    step.kind = std::move(kind);
    step.from = std::move(from);
    step.to = std::move(to);
    step.medium = std::move(medium);
    step.bandwidth = bandwidth;
    return step;
}

void append(std::vector<Step> more, std::vector<Step>& steps) {
    std::move(more.begin(), more.end(), std::back_inserter(steps));
}

std::vector<Step> reversed(std::vector<Step> steps) {
    std::reverse(steps.begin(), steps.end());
    for (Step& step : steps) {
        std::swap(step.from, step.to);
    }
    return steps;
}
} // namespace topomgr
