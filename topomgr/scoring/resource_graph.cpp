#include "topomgr/scoring/resource_graph.hpp"

#include "topomgr/support/fail.hpp"

#include <algorithm>
#include <utility>

namespace topomgr {
std::optional<int> nearest_nic(const NodeLayout& layout, Spot spot) {
    if (spot.device && !layout.devices[*spot.device].is_accelerator()) {
        return spot.device;
    }
    const auto distance = [&](int nic) {
        return spot.device ? device_distance(layout, *spot.device, nic)
                           : die_distance(layout, spot.die, layout.die_of_device(nic, spot.die));
    };
    std::optional<int> best;
    for (int nic = 0; nic < std::ssize(layout.devices); ++nic) {
        if (layout.devices[nic].carries_traffic && (!best || distance(nic) < distance(*best))) {
            best = nic;
        }
    }
    return best;
}

Terminal terminal_of(const Allocation& allocation, int slot, Memory memory) {
    const int node = allocation.node_of(slot);
    const BoundNode* inside = allocation.inside(node);
    const int place = inside != nullptr ? allocation.place_of(slot) : 0;
    const bool is_on_gpu =
        memory != Memory::host && inside != nullptr && !inside->bindings[place].gpus.empty();
    if (memory == Memory::gpu && !is_on_gpu) {
        fail("slot {} has no GPU for its buffers; give {}--gpus-per-rank", slot,
             inside == nullptr ? "--node-layout and " : "");
    }
    if (inside == nullptr || !(is_on_gpu || inside->is_bound(place))) {
        return {allocation.nodes()[node]};
    }
    const Binding& binding = inside->bindings[place];
    const Spot spot = is_on_gpu ? Spot{binding.gpus.front()} : Spot{{}, inside->die_of(place)};
    return {allocation.nodes()[node], inside->layout.get(), spot,
            binding.nic ? binding.nic : nearest_nic(*inside->layout, spot)};
}

ResourceGraph::ResourceGraph(const Network& network, const TimeModel& model)
    : network_(network), model_(model), resource_of_link_(network.link_count()),
      node_index_(network.node_count()) {}

ResourceId ResourceGraph::add(const Resource& resource) {
    resources_.push_back(resource);
    return size() - 1;
}

ResourceId ResourceGraph::add_link(LinkId id) {
    const Link link = *network_.link(id);
    const bool touches_node =
        std::holds_alternative<NodeId>(link.from) || std::holds_alternative<NodeId>(link.to);
    const double bandwidth = model_.bandwidth(link);
    return resource_of_link_[int(id)] = add({.limit = touches_node ? Limit::adapter : Limit::link,
                                             .index = int(id),
                                             .bandwidth = bandwidth,
                                             .top_rate = bandwidth / link.cables,
                                             .latency = model_.latency(link)});
}

int ResourceGraph::node_of(const Terminal& terminal) {
    std::int32_t& index = node_index_[int(terminal.node)];
    if (index == SparseIndex::none) {
        index = static_cast<int>(nodes_.size());
        nodes_.push_back({terminal.node});
    }
    Node& node = nodes_[index];
    if (node.layout == nullptr && terminal.layout != nullptr) {
        const auto [inside, is_first] = insides_.try_emplace(terminal.layout);
        node.layout = terminal.layout;
        node.inside = &inside->second;
        for (int device = 0; is_first && device < std::ssize(node.layout->devices); ++device) {
            if (node.layout->devices[device].carries_traffic) {
                node.inside->nics.push_back(device);
            }
        }
    }
    if (node.lanes < lane_count(node)) {
        node.lanes = lane_count(node);
        node.first_lane = size();
        const double rate = injection_ / (sits_on_routers_ ? network_.adapter_count(node.id) : 1);
        for (int lane = 0; lane < node.lanes; ++lane) {
            for (const auto kind : {Resource::Kind::injection, Resource::Kind::ejection}) {
                add({kind, Limit::adapter, false, index, lane, rate, rate});
            }
        }
    }
    return index;
}

/// The one of the NIC's name, or else the one in its position.
int ResourceGraph::adapter_of(const Node& node, std::optional<int> nic) const {
    const int adapters = network_.adapter_count(node.id);
    if (adapters == 1 || !nic) {
        return adapters == 1 ? 0 : Port::any_adapter;
    }
    for (int adapter = 0; adapter < adapters; ++adapter) {
        if (node.layout->find_device(network_.adapter_name({node.id, adapter})) == nic) {
            return adapter;
        }
    }
    return static_cast<int>(std::ranges::find(node.inside->nics, *nic) - node.inside->nics.begin()) %
           adapters;
}

std::optional<int> ResourceGraph::nic_on(Endpoint end, int adapter) const {
    const Site& site = sites_[int(end)];
    if (adapter != site.adapter && site.terminal.nic) {
        for (const int nic : nodes_[site.node].inside->nics) {
            if (adapter_of(nodes_[site.node], nic) == adapter) {
                return nic;
            }
        }
    }
    return site.terminal.nic;
}

/// A node's injection is divided among its adapters, unless those have links of their own. Where it is only
/// inferred, each NIC that the layout shows has its own cable.
int ResourceGraph::lane_count(const Node& node) const {
    const int adapters = sits_on_routers_ ? network_.adapter_count(node.id) : 1;
    const bool counts_nics = node.inside != nullptr && model_.infers_injection();
    return std::max(adapters, counts_nics ? static_cast<int>(node.inside->nics.size()) : 0);
}

double ResourceGraph::injection_limit(Endpoint end) const {
    const Node& node = nodes_[sites_[int(end)].node];
    return injection_ * lane_count(node) / (sits_on_routers_ ? network_.adapter_count(node.id) : 1);
}

std::vector<int> ResourceGraph::number(Inside& inside, const Way& way) const {
    std::vector<int> numbers;
    for (const Hop& hop : way) {
        const auto [entry, is_new] =
            inside.hop_between.try_emplace({hop.from, hop.to}, int(inside.hops.size()));
        numbers.push_back(entry->second);
        if (is_new) {
            const double bandwidth = model_.inside_bandwidth(hop.kind, hop.bandwidth);
            inside.hops.push_back(hop);
            inside.resources.push_back(
                {Resource::Kind::inside, hop.kind == "nic" ? Limit::adapter : Limit::node,
                 hop.kind == "nvlink" || hop.kind == "xgmi" || hop.kind == "xelink", 0, entry->second,
                 bandwidth, bandwidth, model_.inside_latency(hop.kind, 0)});
        }
    }
    return numbers;
}

template <class Visit>
void ResourceGraph::follow(int node, std::span<const int> hops, const Visit& visit) {
    Node& on = nodes_[node];
    on.hops.resize(on.inside->hops.size(), -1);
    for (const int hop : hops) {
        if (on.hops[hop] < 0) {
            on.hops[hop] = add(on.inside->resources[hop]);
            resources_.back().node = node;
        }
        visit(on.hops[hop], 1);
    }
}

template <class Visit>
void ResourceGraph::follow_lanes(const Site& site, std::optional<int> nic, int adapter, bool inwards,
                                 const Visit& visit) {
    const Node& node = nodes_[site.node];
    const int adapters = sits_on_routers_ ? network_.adapter_count(node.id) : 1;
    const int lanes = site.terminal.layout != nullptr ? node.lanes : adapters;
    int own = lanes > 1 ? adapter : 0;
    if (lanes > adapters && nic) {
        own =
            static_cast<int>(std::ranges::find(node.inside->nics, *nic) - node.inside->nics.begin()) % lanes;
    }
    for (int lane = 0; lane < lanes; ++lane) {
        if (own == lane || own == Port::any_adapter) {
            visit(node.first_lane + 2 * lane + int{inwards}, own == lane ? 1 : 1.0 / lanes);
        }
    }
}

template <class Visit>
void ResourceGraph::follow_way_out(const Site& site, std::optional<int> nic, bool inwards,
                                   const Visit& visit) {
    const Terminal& at = site.terminal;
    if (at.layout == nullptr) {
        return;
    }
    Inside& inside = *nodes_[site.node].inside;
    const auto [ways, is_new] = inside.ways_out_and_in.try_emplace({at.spot, nic, nic != at.nic});
    if (is_new) {
        const Way out = way_to_network(*at.layout, at.spot, nic, nic != at.nic);
        ways->second = {number(inside, out), number(inside, reversed(out))};
    }
    follow(site.node, ways->second[int{inwards}], visit);
}

template <class Visit>
void ResourceGraph::follow_leg(Endpoint end, int adapter, bool inwards, const Visit& visit) {
    const Site& site = sites_[int(end)];
    const std::optional<int> nic = nic_on(end, adapter);
    if (inwards) {
        follow_lanes(site, nic, adapter, true, visit);
    }
    follow_way_out(site, nic, inwards, visit);
    if (!inwards) {
        follow_lanes(site, nic, adapter, false, visit);
    }
}

template <class Visit>
void ResourceGraph::follow_locally(const Site& from, const Site& to, const Visit& visit) {
    const Terminal& source = from.terminal;
    const Terminal& target = to.terminal;
    if (source.layout == nullptr || target.layout == nullptr) {
        // A whole node is reached at its network interface.
        const bool inwards = source.layout == nullptr;
        follow_way_out(inwards ? to : from, (inwards ? target : source).nic, inwards, visit);
        return;
    }
    const auto follow_way = [&](const Site& site, Spot start, Spot goal, const auto& find) {
        Inside& inside = *nodes_[site.node].inside;
        const auto [way, is_new] = inside.ways_within.try_emplace({start, goal});
        if (is_new) {
            way->second = number(inside, find());
        }
        follow(site.node, way->second, visit);
    };
    if (from.node == to.node) {
        follow_way(from, source.spot, target.spot,
                   [&] { return way_between(*source.layout, source.spot, target.spot); });
        return;
    }
    const Spot gpu_switch{-1};
    follow_way(from, source.spot, gpu_switch,
               [&] { return way_to_gpu_switch(*source.layout, *source.spot.device); });
    follow_way(to, gpu_switch, target.spot,
               [&] { return reversed(way_to_gpu_switch(*target.layout, *target.spot.device)); });
}

double ResourceGraph::cross(ResourceId id, double fraction, std::vector<Use>& uses) const {
    if (resources_[id].bandwidth < unlimited) {
        uses.push_back({id, fraction});
    }
    return fraction * resources_[id].latency;
}

Endpoint ResourceGraph::endpoint(const Terminal& terminal) {
    const int node = node_of(terminal);
    for (int known = nodes_[node].last_site; known >= 0; known = sites_[known].site_before) {
        const Terminal& other = sites_[known].terminal;
        if (other.layout == terminal.layout && other.spot == terminal.spot && other.nic == terminal.nic) {
            return Endpoint{known};
        }
    }
    const bool is_switched =
        terminal.spot.device && !way_to_gpu_switch(*terminal.layout, *terminal.spot.device).empty();
    const int unit = is_switched ? -1 - network_.domain_of(terminal.node) : int(terminal.node);
    const Endpoint end{endpoint_count()};
    Site& site = sites_.emplace_back(Site{terminal, node, adapter_of(nodes_[node], terminal.nic), unit,
                                          std::exchange(nodes_[node].last_site, int(end))});
    for (Leg* leg : {&site.out, &site.in}) {
        leg->begin = static_cast<int>(leg_uses_.size());
        follow_leg(end, site.adapter, leg == &site.in,
                   [&](ResourceId id, double fraction) { leg->latency += cross(id, fraction, leg_uses_); });
        leg->end = static_cast<int>(leg_uses_.size());
    }
    return end;
}

int ResourceGraph::arrival(int sending_adapter, Endpoint to) const {
    const Port own = port(to);
    return joins_rails_ || sending_adapter == Port::any_adapter
               ? own.adapter
               : sending_adapter % network_.adapter_count(own.node);
}

Route ResourceGraph::leg_in(Endpoint to, int adapter) {
    if (adapter == sites_[int(to)].adapter) {
        return stored(sites_[int(to)].in);
    }
    double latency = 0;
    foreign_uses_.clear();
    follow_leg(to, adapter, true,
               [&](ResourceId id, double fraction) { latency += cross(id, fraction, foreign_uses_); });
    return {foreign_uses_, latency};
}

Route ResourceGraph::route(Endpoint from, Endpoint to) {
    const Site& source = sites_[int(from)];
    const Site& target = sites_[int(to)];
    route_uses_.clear();
    double latency = 0;
    if (source.node == target.node || source.unit == target.unit) {
        follow_locally(source, target,
                       [&](ResourceId id, double fraction) { latency += cross(id, fraction, route_uses_); });
        const bool has_device = source.terminal.spot.device || target.terminal.spot.device;
        return {.uses = route_uses_,
                .latency = latency,
                .is_local = true,
                .is_copy = route_uses_.empty() || !has_device};
    }
    const int adapter = arrival(source.adapter, to);
    for (const Route& leg : {leg_out(from), leg_in(to, adapter)}) {
        for (const Use& use : leg.uses) {
            route_uses_.push_back(use);
        }
        latency += leg.latency;
    }
    shares_.clear();
    network_.append_shares(port(from), {target.terminal.node, adapter}, shares_);
    double network_latency = 0;
    for (const auto& [id, share] : shares_) {
        network_latency += cross(link(id), share, route_uses_);
    }
    return {route_uses_, latency + network_latency, network_latency};
}

std::vector<ResourceId> ResourceGraph::steps(Endpoint from, Endpoint to) {
    std::vector<ResourceId> ids;
    const auto note = [&](ResourceId id, double /*fraction*/) {
        const bool is_another_lane = !ids.empty() && resources_[id].kind == resources_[ids.back()].kind &&
                                     (resources_[id].kind == Resource::Kind::injection ||
                                      resources_[id].kind == Resource::Kind::ejection);
        if (!is_another_lane) {
            ids.push_back(id);
        }
    };
    if (route(from, to).is_local) {
        follow_locally(sites_[int(from)], sites_[int(to)], note);
        return ids;
    }
    const int adapter = arrival(port(from).adapter, to);
    std::vector<LinkId> links;
    network_.append_port_route(port(from), {terminal(to).node, adapter}, links);
    follow_leg(from, port(from).adapter, false, note);
    for (const LinkId id : links) {
        note(link(id), 1);
    }
    follow_leg(to, adapter, true, note);
    return ids;
}

Step ResourceGraph::describe(ResourceId id, const std::function<std::string(NodeId)>& host_of) const {
    const Resource& resource = resources_[id];
    if (resource.kind == Resource::Kind::link) {
        const Link link = *network_.link(LinkId{resource.index});
        return {"link",
                network_.name_of(link.from),
                network_.name_of(link.to),
                link.axis,
                link.medium,
                link.bandwidth,
                link.latency,
                false,
                link.cables};
    }
    const Node& node = nodes_[resource.node];
    const auto name = [&](Part part) {
        return fmt::format("{}/{}", host_of(node.id),
                           node.layout != nullptr ? name_of(*node.layout, part) : "nic");
    };
    if (resource.kind == Resource::Kind::inside) {
        const Hop& hop = node.inside->hops[resource.index];
        return {std::string(hop.kind),
                name(hop.from),
                name(hop.to),
                "",
                std::string(hop.medium),
                hop.bandwidth,
                0,
                hop.assumed};
    }
    const bool is_listed = node.inside != nullptr && resource.index < std::ssize(node.inside->nics);
    Step step{
        "injection",
        name(is_listed ? Part{Part::Type::device, node.inside->nics[resource.index]} : Part{Part::Type::nic}),
        network_.router_name(network_.router_of(node.id)), "", ""};
    if (resource.kind == Resource::Kind::ejection) {
        std::swap(step.from, step.to);
    }
    return step;
}
} // namespace topomgr
