#include "topomgr/topo_manager.hpp"

#include "topomgr/model/mapping_fit.hpp"
#include "topomgr/queries/job_tables.hpp"
#include "topomgr/support/buckets.hpp"
#include "topomgr/support/fail.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace topomgr {
namespace {
[[noreturn, gnu::cold, gnu::noinline]] void no_such_rank(int rank, int count) {
    fail("there is no rank {}; the job has ranks 0..{}", rank, count - 1);
}

int node_of_rank(const Grouping& ranks, int rank) {
    if (static_cast<unsigned>(rank) >= static_cast<unsigned>(ranks.item_count())) {
        no_such_rank(rank, ranks.item_count());
    }
    return ranks.group_of(rank);
}

void require_length(std::size_t found, std::size_t expected, const char* things) {
    if (found != expected) {
        fail("the number of {} must be {}, but is {}", things, expected, found);
    }
}

/// The insides of the nodes of `part`, whose slot s is slots[s] of `whole`.
std::vector<std::shared_ptr<const BoundNode>> insides_of_part(const Allocation& whole, const Allocation& part,
                                                              const std::vector<int>& slots) {
    std::map<std::pair<const BoundNode*, std::vector<int>>, std::shared_ptr<BoundNode>> alike;
    std::vector<std::shared_ptr<const BoundNode>> insides;
    for (int node = 0; node < part.node_count(); ++node) {
        const BoundNode* inside = whole.inside(whole.node_of(slots[part.slot_at(node, 0)]));
        std::vector<int> places(part.slots_on(node));
        for (int place = 0; place < part.slots_on(node); ++place) {
            places[place] = whole.place_of(slots[part.slot_at(node, place)]);
        }
        auto& bound = alike[{inside, places}];
        if (inside != nullptr && !bound) {
            bound = std::make_shared<BoundNode>(*inside);
            bound->bindings.clear();
            for (const int place : places) {
                bound->bindings.push_back(inside->bindings[place]);
            }
        }
        insides.push_back(bound);
    }
    return insides;
}
} // namespace

TopoManager::TopoManager(const Allocation& allocation)
    : TopoManager(allocation, Mapping::launcher_order(allocation.slot_count(), allocation.slot_count())) {}

TopoManager::TopoManager(Allocation allocation, Mapping mapping)
    : allocation_(std::move(allocation)), mapping_(std::move(mapping)) {
    require_mapping_fits(mapping_, allocation_, mapping_.task_count());
    tables_ = Tables::build(allocation_, mapping_, {});
}

TopoManager::TopoManager(Allocation allocation, std::shared_ptr<const Tables> tables)
    : allocation_(std::move(allocation)),
      mapping_(Mapping::launcher_order(allocation_.slot_count(), allocation_.slot_count())),
      tables_(std::move(tables)) {}

TopoManager TopoManager::subset(std::span<const int> ranks) const {
    std::vector<int> sorted(ranks.begin(), ranks.end());
    std::sort(sorted.begin(), sorted.end());
    if (const auto twice = std::adjacent_find(sorted.begin(), sorted.end()); twice != sorted.end()) {
        fail("rank {} is listed twice", *twice);
    }
    std::vector<NodeId> nodes;
    std::vector<int> slots, positions;
    for (const int rank : ranks) {
        const Location location = locate(rank);
        nodes.push_back(allocation_.nodes()[location.node]);
        slots.push_back(mapping_.slot_of(rank));
        positions.push_back(location.t % ranks_per_node());
    }
    Allocation part(allocation_.shared_network(), nodes);
    std::vector<std::string> hosts(part.node_count());
    for (int node = 0; node < part.node_count(); ++node) {
        hosts[node] = allocation_.host(allocation_.node_of(slots[part.slot_at(node, 0)]));
    }
    part = part.with_host_names(std::move(hosts)).with_insides(insides_of_part(allocation_, part, slots));
    auto tables =
        Tables::build(part, Mapping::launcher_order(part.slot_count(), part.slot_count()), positions);
    tables->ranks_per_node = ranks_per_node();
    return {std::move(part), std::move(tables)};
}

int TopoManager::ranks_per_node() const {
    return tables_->ranks_per_node;
}

int TopoManager::t_size() const {
    return allocation_.network().port_count() * ranks_per_node();
}

int TopoManager::node_of(int rank) const {
    return node_of_rank(tables_->ranks, rank);
}

Location TopoManager::locate(int rank) const {
    const Tables& tables = *tables_;
    const int node = node_of_rank(tables.ranks, rank);
    const int port = tables.place(node, tables.axis_count);
    const int arrival = tables.ranks.position_of(rank);
    return {node, mapping_.is_identity() ? arrival : allocation_.place_of(mapping_.slot_of(rank)), port,
            port * tables.ranks_per_node + tables.position(node, arrival)};
}

std::vector<int> TopoManager::coordinates(int rank) const {
    std::vector<int> result(tables_->axis_count + 1);
    coordinates(rank, result);
    return result;
}

void TopoManager::coordinates(int rank, std::span<int> out) const {
    const Tables& tables = *tables_;
    require_length(out.size(), tables.axis_count + 1, "places for the coordinates and T");
    const int node = node_of_rank(tables.ranks, rank);
    const int position = tables.position(node, tables.ranks.position_of(rank));
    for (std::size_t column = 0; column < out.size(); ++column) {
        out[column] = tables.place(node, static_cast<int>(column));
    }
    out.back() = out.back() * tables.ranks_per_node + position;
}

std::optional<int> TopoManager::node_at(std::span<const int> coordinates, int port) const {
    require_length(coordinates.size(), tables_->axis_count, "coordinates");
    const int node = tables_->node_at(coordinates, port);
    return node >= 0 ? std::optional(node) : std::nullopt;
}

std::optional<int> TopoManager::rank_at(std::span<const int> coordinates) const {
    const Tables& tables = *tables_;
    if (std::ssize(coordinates) != tables.axis_count + 1) {
        fail("this machine takes {} coordinates and T, but got {} numbers", tables.axis_count,
             coordinates.size());
    }
    const int t = coordinates.back();
    const int node = t < 0 ? -1 : tables.node_at(coordinates.first(tables.axis_count), t / ranks_per_node());
    if (node < 0) {
        return std::nullopt;
    }
    // Only a subset has gaps in T, and so a rank before its position.
    const int position = t % ranks_per_node();
    for (int nth = std::min(position, tables.ranks.size(node) - 1); nth >= 0; --nth) {
        const int arrival = tables.arrival(node, nth);
        if (const int found = tables.position(node, arrival); found <= position) {
            return found == position ? std::optional(tables.ranks.member(node, arrival)) : std::nullopt;
        }
    }
    return std::nullopt;
}

std::vector<int> TopoManager::ranks_on(int node) const {
    if (node < 0 || node >= allocation_.node_count()) {
        fail("there is no node {}; the job has nodes 0..{}", node, allocation_.node_count() - 1);
    }
    std::vector<int> ranks(tables_->ranks.size(node));
    for (int nth = 0; nth < std::ssize(ranks); ++nth) {
        ranks[nth] = tables_->ranks.member(node, tables_->arrival(node, nth));
    }
    return ranks;
}

std::vector<int> TopoManager::ranks_at(std::span<const int> coordinates) const {
    std::vector<int> ranks;
    for (int port = 0, ports = allocation_.network().port_count(); port < ports; ++port) {
        if (const auto node = node_at(coordinates, port)) {
            const std::vector<int> more = ranks_on(*node);
            ranks.insert(ranks.end(), more.begin(), more.end());
        }
    }
    return ranks;
}

std::vector<int> TopoManager::ranks_within(int rank, int most_hops) const {
    const int origin = node_of(rank);
    const auto island_of = [&](int node) {
        return allocation_.network().island_of(allocation_.nodes()[node]);
    };
    const auto is_near = [&](int node) {
        return island_of(node) == island_of(origin) && node_hops(origin, node) <= most_hops;
    };
    std::vector<int> ranks;
    for (int node = 0; node < allocation_.node_count(); ++node) {
        for (int arrival = is_near(node) ? tables_->ranks.size(node) : 0; arrival-- > 0;) {
            ranks.push_back(tables_->ranks.member(node, arrival));
        }
    }
    std::sort(ranks.begin(), ranks.end());
    return ranks;
}

[[gnu::noinline]] int TopoManager::node_hops(int a, int b) const {
    if (tables_->hops.answers()) {
        return tables_->hops(a, b);
    }
    return allocation_.network().hops(allocation_.nodes()[a], allocation_.nodes()[b]);
}

int TopoManager::hops(int a, int b) const {
    const Tables& tables = *tables_;
    if (tables.hops.has_rank(a) && tables.hops.has_rank(b)) [[likely]] {
        return tables.hops.between_ranks(a, b);
    }
    const int from = node_of_rank(tables.ranks, a);
    const int to = node_of_rank(tables.ranks, b);
    return tables.hops.is_narrow_grid() ? tables.hops.on_narrow_grid(from, to) : node_hops(from, to);
}

void TopoManager::hops(std::span<const int> a, std::span<const int> b, std::span<int> out) const {
    require_length(b.size(), a.size(), "second ranks");
    require_length(out.size(), a.size(), "places for the hops");
    // The plain loop also names a rank that the batch refused.
    if (!tables_->hops.answers() || !tables_->hops.between_ranks(tables_->ranks, a, b, out)) {
        std::transform(a.begin(), a.end(), b.begin(), out.begin(), [&](int x, int y) { return hops(x, y); });
    }
}

void TopoManager::hops(int from, std::span<const int> to, std::span<int> out) const {
    require_length(out.size(), to.size(), "places for the hops");
    if (!tables_->hops.answers() || !tables_->hops.between_ranks(tables_->ranks, {&from, 1}, to, out)) {
        const int origin = node_of(from);
        std::transform(to.begin(), to.end(), out.begin(),
                       [&](int rank) { return node_hops(origin, node_of(rank)); });
    }
}

std::vector<LinkId> TopoManager::route(int from, int to) const {
    std::vector<LinkId> links;
    const std::span<const NodeId> nodes = allocation_.nodes();
    allocation_.network().append_route(nodes[node_of(from)], nodes[node_of(to)], links);
    return links;
}

int TopoManager::nearest(int from, std::span<const int> candidates) const {
    if (candidates.empty()) {
        fail("the nearest of no ranks does not exist");
    }
    std::vector<int> distances(candidates.size());
    hops(from, candidates, distances);
    return static_cast<int>(std::min_element(distances.begin(), distances.end()) - distances.begin());
}

std::vector<int> TopoManager::order_by_distance(int from, std::span<const int> candidates) const {
    std::vector<int> distances(candidates.size());
    hops(from, candidates, distances);
    int farthest = 0;
    for (const int distance : distances) {
        farthest = std::max(farthest, distance);
    }
    if (farthest > 16 * std::ssize(candidates)) {
        std::vector<int> order(candidates.size());
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(),
                         [&](int a, int b) { return distances[a] < distances[b]; });
        return order;
    }
    return Buckets(distances, farthest + 1).all();
}
} // namespace topomgr
