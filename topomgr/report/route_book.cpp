#include "topomgr/report/route_book.hpp"

#include "topomgr/scoring/path.hpp"
#include "topomgr/scoring/path_ends.hpp"

namespace topomgr::report {
namespace {
/// The routes between so many end points take up to about 1 MB.
constexpr int most_end_points = 512;

/// Each as [side, part, share], where side 0 is the sender's host and side 1 the receiver's.
template <class SideOf>
Json describe_uses(ResourceKeys& keys, std::span<const Use> uses, const SideOf& side_of) {
    Json result = Json::array();
    for (const auto& [id, fraction] : uses) {
        if (keys.graph[id].kind != Resource::Kind::link) {
            result.push_back({side_of(id), keys[id].index, fraction});
        }
    }
    return result;
}

/// The steps on the hosts. One of the kind "links" stands for the trail, and names the adapters at its ends.
Json describe_way(ResourceKeys& keys, Endpoint from, Endpoint to) {
    ResourceGraph& graph = keys.graph;
    const auto side_of = [&](ResourceId id) {
        return graph.node_with(id) == graph.terminal(from).node ? 0 : 1;
    };
    // The page names the hosts and the CPUs.
    const Path path = trace_steps(graph, {graph.terminal(from), "", 0}, {graph.terminal(to), "", 1});
    Json steps = Json::array();
    for (std::size_t index = 0; index < path.steps.size(); ++index) {
        const Step& step = path.steps[index];
        const std::optional<ResourceId> id = path.resources[index];
        if (step.kind != "link") {
            steps.push_back(describe_part(step, id ? &graph[*id] : nullptr));
            steps.back()["side"] = id ? side_of(*id) : index == 0 && step.to != "/cpu1" ? 0 : 1;
            steps.back()["part"] = id ? keys[*id].index : -1;
        } else {
            if (steps.empty() || steps.back()["kind"] != "links") {
                steps.push_back({{"kind", "links"}, {"from", step.from}});
            }
            steps.back()["to"] = step.to;
        }
    }
    return {{"steps", steps},
            {"insideHops", path.inside_hops},
            {"uses", describe_uses(keys, graph.route(from, to).uses, side_of)}};
}
} // namespace

int RouteBook::kind_of(const ResourceKeys& keys, Endpoint end) {
    const Terminal& at = keys.graph.terminal(end);
    return end_kinds_[{keys.catalog.seating.inside(at.node), at.layout, at.spot.device.value_or(-1),
                       at.spot.die, at.nic.value_or(-1), keys.graph.port(end).adapter,
                       keys.graph.network().adapter_count(at.node)}];
}

int RouteBook::trail_of(ResourceKeys& keys, std::span<const Use> uses) {
    int trail = 0;
    for (const auto& [id, fraction] : uses) {
        trail = keys.graph[id].kind == Resource::Kind::link ? extend(trail, keys[id].index, fraction) : trail;
    }
    return trail;
}

RouteBook::Entry RouteBook::add(ResourceKeys& keys, Endpoint from, Endpoint to) {
    ResourceGraph& graph = keys.graph;
    Entry entry{.shares = trail_of(keys, graph.route(from, to).uses)};
    for (const ResourceId id : graph.steps(from, to)) {
        entry.steps =
            graph[id].kind == Resource::Kind::link ? extend(entry.steps, keys[id].index, 1) : entry.steps;
    }
    const auto [way, is_new] = way_between_.try_emplace(
        {kind_of(keys, from), kind_of(keys, to), graph.port(from).node == graph.port(to).node,
         graph.unit(from) == graph.unit(to), entry.steps == 0},
        static_cast<int>(ways_.size()));
    if (is_new) {
        ways_.push_back(describe_way(keys, from, to));
    }
    entry.way = way->second;
    return entry;
}

RouteBook::Entry RouteBook::add_piece(ResourceKeys& keys, std::span<const Use> uses, bool inwards) {
    const Json parts = describe_uses(keys, uses, [&](ResourceId /*id*/) { return inwards ? 1 : 0; });
    const auto [way, is_new] = piece_with_.try_emplace(parts.dump(), static_cast<int>(ways_.size()));
    if (is_new) {
        ways_.push_back({{"uses", parts}});
    }
    return {way->second, trail_of(keys, uses)};
}

Json RouteBook::add_all(Catalog& catalog, const TimeModel& model, Packet& packet) {
    const Allocation& allocation = catalog.seating.allocation;
    const Network& network = allocation.network();
    ResourceGraph graph(network, model);
    std::vector<int> end_of_seat;
    for (const int slot : catalog.seating.slot_of_seat) {
        end_of_seat.push_back(int(graph.endpoint(terminal_of(allocation, slot, Memory::gpu_if_any))));
        if (graph.endpoint_count() > most_end_points) {
            return {};
        }
    }
    ResourceKeys keys(catalog, graph);
    const auto island_of = [&](int end) { return network.island_of(graph.port(Endpoint{end}).node); };
    std::vector<Entry> entries;
    for (int from = 0; from < graph.endpoint_count(); ++from) {
        for (int to = 0; to < graph.endpoint_count(); ++to) {
            entries.push_back(island_of(from) == island_of(to) ? add(keys, Endpoint{from}, Endpoint{to})
                                                               : Entry());
        }
    }
    return {{"ends", graph.endpoint_count()},
            {"endOfSeat", packet.column(end_of_seat)},
            {"routes", describe(entries, packet)}};
}

Json RouteBook::describe(Packet& packet) const {
    const auto& trails = trails_.values();
    return {{"ways", ways_},
            {"shares", shares_.values()},
            {"trails",
             {{"before", packet.column(trails, [](const auto& trail) { return std::get<0>(trail); })},
              {"link", packet.column(trails, [](const auto& trail) { return std::get<1>(trail); })},
              {"share", packet.column(trails, [](const auto& trail) { return std::get<2>(trail); })}}}};
}

Json RouteBook::describe(std::span<const Entry> entries, Packet& packet) {
    return {{"way", packet.column(entries, &Entry::way)},
            {"shares", packet.column(entries, &Entry::shares)},
            {"stepsBeyondShares",
             packet.column(entries, [](const Entry& entry) { return entry.steps - entry.shares; })}};
}
} // namespace topomgr::report
