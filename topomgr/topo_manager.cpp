#include "topomgr/topo_manager.hpp"

#include "topomgr/detail/fail.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace topomgr {
struct TopoManager::Tables {
    /// Node n's ranks, in T order, are ranks[first[n]] to ranks[first[n + 1] - 1].
    std::vector<std::int32_t> first;
    std::vector<std::int32_t> ranks;
    std::vector<std::int32_t> position_of_rank;
    /// Sorted by coordinates, then port.
    std::vector<std::int32_t> nodes_by_place;
    int ranks_per_node = 0;
};

namespace {
std::vector<int> coordinates_and_port(const Allocation& allocation, int node) {
    std::vector<int> key = allocation.network().coordinates(allocation.nodes()[node]);
    key.push_back(allocation.network().port(allocation.nodes()[node]));
    return key;
}
} // namespace

TopoManager::TopoManager(const Allocation& allocation)
    : TopoManager(allocation, Mapping::launcher_order(allocation.slot_count(), allocation.slot_count())) {}

TopoManager::TopoManager(Allocation allocation, Mapping mapping)
    : allocation_(std::move(allocation)), mapping_(std::move(mapping)) {
    if (mapping_.slot_count() != allocation_.slot_count()) {
        fail("the mapping is for {} slots, but the job has {}", mapping_.slot_count(),
             allocation_.slot_count());
    }
    auto tables = std::make_shared<Tables>();
    const auto order = [&](int rank) {
        const int slot = mapping_.slot_of(rank);
        const int node = allocation_.node_of(slot);
        const int place = allocation_.place_of(slot);
        const BoundNode* inside = allocation_.inside(node);
        return std::tuple(node, inside != nullptr ? inside->bindings[place].cores.front() : place, rank);
    };
    tables->ranks.resize(rank_count());
    std::iota(tables->ranks.begin(), tables->ranks.end(), 0);
    std::sort(tables->ranks.begin(), tables->ranks.end(), [&](int a, int b) { return order(a) < order(b); });

    tables->first.assign(allocation_.node_count() + 1, 0);
    tables->position_of_rank.resize(rank_count());
    for (const int rank : tables->ranks) {
        tables->position_of_rank[rank] = tables->first[allocation_.node_of(mapping_.slot_of(rank)) + 1]++;
    }
    tables->ranks_per_node = *std::max_element(tables->first.begin(), tables->first.end());
    std::partial_sum(tables->first.begin(), tables->first.end(), tables->first.begin());

    std::vector<std::pair<std::vector<int>, int>> keyed;
    keyed.reserve(allocation_.node_count());
    for (int node = 0; node < allocation_.node_count(); ++node) {
        keyed.emplace_back(coordinates_and_port(allocation_, node), node);
    }
    std::sort(keyed.begin(), keyed.end());
    for (const auto& entry : keyed) {
        tables->nodes_by_place.push_back(entry.second);
    }
    tables_ = std::move(tables);
}

int TopoManager::ranks_per_node() const {
    return tables_->ranks_per_node;
}

int TopoManager::t_size() const {
    return allocation_.network().port_count() * ranks_per_node();
}

Location TopoManager::locate(int rank) const {
    if (rank < 0 || rank >= rank_count()) {
        fail("there is no rank {}; the job has ranks 0..{}", rank, rank_count() - 1);
    }
    const int slot = mapping_.slot_of(rank);
    const int node = allocation_.node_of(slot);
    const int port = allocation_.network().port(allocation_.nodes()[node]);
    return {node, allocation_.place_of(slot), port,
            port * ranks_per_node() + tables_->position_of_rank[rank]};
}

std::vector<int> TopoManager::coordinates(int rank) const {
    const Location location = locate(rank);
    std::vector<int> result = allocation_.network().coordinates(allocation_.nodes()[location.node]);
    result.push_back(location.t);
    return result;
}

std::optional<int> TopoManager::rank_at(std::span<const int> coordinates) const {
    const std::size_t axes = allocation_.network().axes().size();
    if (coordinates.size() != axes + 1) {
        fail("this machine takes {} coordinates and T, but got {} numbers", axes, coordinates.size());
    }
    if (coordinates.back() < 0) {
        return std::nullopt;
    }
    std::vector<int> key(coordinates.begin(), coordinates.end());
    key.back() /= ranks_per_node();
    const auto& nodes = tables_->nodes_by_place;
    const auto found = std::partition_point(
        nodes.begin(), nodes.end(), [&](int node) { return coordinates_and_port(allocation_, node) < key; });
    if (found == nodes.end() || coordinates_and_port(allocation_, *found) != key) {
        return std::nullopt;
    }
    const int index = tables_->first[*found] + coordinates.back() % ranks_per_node();
    return index < tables_->first[*found + 1] ? std::optional(tables_->ranks[index]) : std::nullopt;
}

int TopoManager::hops(int a, int b) const {
    const std::span<const NodeId> nodes = allocation_.nodes();
    return allocation_.network().hops(nodes[locate(a).node], nodes[locate(b).node]);
}
} // namespace topomgr
