#include "topomgr/model/inside_routes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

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

namespace {
Part die_part(int die) {
    return {Part::Type::die, die};
}

Part device_part(int device) {
    return {Part::Type::device, device};
}

Way joined(Way first, const Way& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Way between_dies(const NodeLayout& layout, int from, int to) {
    Way way;
    const std::vector<int> dies = layout.die_route(from, to);
    for (std::size_t i = 1; i < dies.size(); ++i) {
        way.push_back({"die", die_part(dies[i - 1]), die_part(dies[i]), layout.link_medium, 0,
                       layout.nic_hops_assumed});
        for (const DieLink& link : layout.die_links) {
            if (std::minmax(link.a, link.b) == std::minmax(dies[i - 1], dies[i])) {
                way.back().bandwidth = link.bandwidth;
            }
        }
    }
    return way;
}

/// Up the PCIe tree, as far as the bridge `top` or else as far as `die`, which is next to the device.
Way climb(const NodeLayout& layout, int device, std::optional<int> top, int die) {
    const Device& start = layout.devices[device];
    Way way;
    Part at = device_part(device);
    double bandwidth = start.bandwidth;
    for (const int bridge : bridges_above(layout, start)) {
        way.push_back({"pcie", at, {Part::Type::bridge, bridge}, "pcie", bandwidth});
        if (bridge == top) {
            return way;
        }
        at = way.back().to;
        bandwidth = layout.bridges[bridge].bandwidth;
    }
    way.push_back(start.bridge ? Hop{"host-bridge", at, die_part(die)}
                               : Hop{"pcie", at, die_part(die), "pcie", bandwidth});
    way.back().assumed = start.dies.empty();
    return way;
}

Way to_die(const NodeLayout& layout, Spot from, int die) {
    if (!from.device) {
        return between_dies(layout, from.die, die);
    }
    const int near = layout.die_of_device(*from.device, die);
    const DeviceLink* link = link_to(layout.devices[*from.device], DeviceLink::To::package);
    const bool is_linked = link != nullptr && link->package == layout.dies[near].package;
    return joined(is_linked ? Way{{link->medium, device_part(*from.device), die_part(near), link->medium,
                                   link->bandwidth}}
                            : climb(layout, *from.device, std::nullopt, near),
                  between_dies(layout, near, die));
}

/// AMD's GPUs pass on each other's traffic. Of the ways with the fewest links, the widest; empty if none.
Way over_xgmi(const NodeLayout& layout, int from, int to) {
    const auto narrowest = [](const Way& way) {
        return std::ranges::min(way, {}, &Hop::bandwidth).bandwidth;
    };
    std::map<int, Way> way_to{{from, {}}};
    for (std::vector<int> reached{from}; !reached.empty() && !way_to.contains(to);) {
        std::map<int, Way> next;
        for (const int at : reached) {
            for (const DeviceLink& link : layout.devices[at].links) {
                const auto peer = link.medium == "xgmi" ? layout.find_device(link.peer) : std::nullopt;
                if (peer && !way_to.contains(*peer)) {
                    Way way = joined(way_to[at], {{link.medium, device_part(at), device_part(*peer),
                                                   link.medium, link.bandwidth}});
                    if (Way& best = next[*peer]; best.empty() || narrowest(way) > narrowest(best)) {
                        best = std::move(way);
                    }
                }
            }
        }
        reached.clear();
        for (auto& [device, way] : next) {
            reached.push_back(device);
            way_to[device] = std::move(way);
        }
    }
    return way_to[to];
}

/// Empty if they would need PCIe.
Way over_gpu_links(const NodeLayout& layout, int from, int to) {
    const Connection connection = connection_between(layout, from, to);
    if (connection.reach == Reach::card) {
        return {{"card", device_part(from), device_part(to)}};
    }
    const DeviceLink* link = connection.link;
    if (link == nullptr) {
        return over_xgmi(layout, from, to);
    }
    return link->to == DeviceLink::To::device
               ? Way{{link->medium, device_part(from), device_part(to), link->medium, link->bandwidth}}
               : joined(way_to_gpu_switch(layout, from), reversed(way_to_gpu_switch(layout, to)));
}

Way between_devices(const NodeLayout& layout, int from, int to) {
    if (Way way = over_gpu_links(layout, from, to); from == to || !way.empty()) {
        return way;
    }
    const Device& source = layout.devices[from];
    const Device& target = layout.devices[to];
    const auto [first_die, last_die] = dies_between(layout, from, to);
    // A Xeon Phi has no window onto a peer: it reaches it by the host's addresses.
    const auto common = source.is_xeon_phi() && target.is_xeon_phi()
                            ? std::nullopt
                            : lowest_common_bridge(layout, source, target);
    return common
               ? joined(climb(layout, from, common, first_die), reversed(climb(layout, to, common, last_die)))
               : joined(to_die(layout, {from}, last_die), reversed(to_die(layout, {to}, last_die)));
}
} // namespace

std::string name_of(const NodeLayout& layout, Part part) {
    switch (part.type) {
    case Part::Type::die:
        return fmt::format("die{}", part.index);
    case Part::Type::device:
        return layout.devices[part.index].name;
    case Part::Type::bridge:
        return layout.bridges[part.index].name;
    default:
        return part.type == Part::Type::nic ? "nic" : "nvswitch";
    }
}

Way way_between(const NodeLayout& layout, Spot from, Spot to) {
    if (!to.device) {
        return to_die(layout, from, to.die);
    }
    return from.device ? between_devices(layout, *from.device, *to.device)
                       : reversed(to_die(layout, to, from.die));
}

Way way_to_network(const NodeLayout& layout, Spot from, std::optional<int> nic, bool borrows) {
    if (!nic) {
        const int die =
            layout.nic_die.value_or(from.device ? layout.die_of_device(*from.device, 0) : from.die);
        const std::string_view medium = layout.nic_bandwidth > 0 ? std::string_view(layout.link_medium) : "";
        return joined(to_die(layout, from, die), {{"nic",
                                                   die_part(die),
                                                   {Part::Type::nic},
                                                   medium,
                                                   layout.nic_bandwidth,
                                                   layout.nic_hops_assumed}});
    }
    Way way;
    if (borrows && from.device) {
        int owner = *from.device;
        for (int gpu = 0; gpu < std::ssize(layout.devices); ++gpu) {
            const bool is_nearer = device_distance(layout, gpu, *nic) < device_distance(layout, owner, *nic);
            owner = layout.devices[gpu].kind == DeviceKind::gpu && is_nearer ? gpu : owner;
        }
        way = over_gpu_links(layout, *from.device, owner);
        from = way.empty() ? from : Spot{owner};
    }
    way = joined(std::move(way), way_between(layout, from, {nic}));
    if (!way.empty()) {
        way.back().kind = "nic";
    }
    return way;
}

Way way_to_gpu_switch(const NodeLayout& layout, int device) {
    const DeviceLink* link = link_to(layout.devices[device], DeviceLink::To::fabric);
    return link == nullptr ? Way()
                           : Way{{link->medium,
                                  device_part(device),
                                  {Part::Type::gpu_switch},
                                  "nvswitch",
                                  link->bandwidth}};
}

Way reversed(Way way) {
    std::ranges::reverse(way);
    for (Hop& hop : way) {
        std::swap(hop.from, hop.to);
    }
    return way;
}
} // namespace topomgr
