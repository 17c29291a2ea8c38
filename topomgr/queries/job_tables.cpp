#include "topomgr/queries/job_tables.hpp"

#include <map>
#include <numeric>

namespace topomgr {
namespace {
std::size_t hash_of(std::span<const int> coordinates, int port) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::uint64_t number = port;
    for (const int coordinate : coordinates) {
        number = number * 1021 + coordinate;
    }
    return number * golden_ratio >> 36;
}

std::vector<int> ascending_order(const std::vector<int>& keys) {
    std::vector<int> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](int a, int b) { return std::pair(keys[a], a) < std::pair(keys[b], b); });
    return order;
}
} // namespace

std::shared_ptr<TopoManager::Tables> TopoManager::Tables::build(const Allocation& allocation,
                                                                const Mapping& mapping,
                                                                std::span<const int> positions) {
    auto tables = std::make_shared<Tables>();
    if (mapping.is_identity()) {
        tables->ranks = allocation.slots_->by_node;
    } else {
        std::vector<std::int32_t> node_of(mapping.task_count());
        for (int rank = 0; rank < mapping.task_count(); ++rank) {
            node_of[rank] = allocation.node_of(mapping.slot_of(rank));
        }
        tables->ranks = Grouping(node_of, allocation.node_count());
    }
    tables->ranks_per_node = tables->ranks.largest_size();
    tables->index_places(allocation);
    tables->order_ranks(allocation, mapping, positions);
    tables->hops = HopTable(allocation.network(), tables->places, tables->ranks);
    return tables;
}

void TopoManager::Tables::index_places(const Allocation& allocation) {
    const Network& network = allocation.network();
    const std::span<const NodeId> nodes = allocation.nodes();
    axis_count = static_cast<int>(network.axes().size());
    node_by_place = FlatTable(std::bit_ceil(2 * nodes.size()), nodes.size());
    const std::size_t mask = node_by_place.size() - 1;
    std::vector<std::int32_t> rows;
    rows.reserve(nodes.size() * (axis_count + 1));
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const std::vector<int> coordinates = network.coordinates(nodes[node]);
        rows.insert(rows.end(), coordinates.begin(), coordinates.end());
        rows.push_back(network.port(nodes[node]));
        std::size_t entry = hash_of(coordinates, rows.back());
        while (node_by_place[entry & mask] != 0) {
            ++entry;
        }
        node_by_place.set(entry & mask, node + 1);
    }
    places = FlatTable(rows);
}

int TopoManager::Tables::node_at(std::span<const int> coordinates, int port) const {
    for (std::size_t entry = hash_of(coordinates, port);; ++entry) {
        const int node = node_by_place[entry & (node_by_place.size() - 1)] - 1;
        if (node < 0) {
            return -1;
        }
        int differences = place(node, axis_count) ^ port;
        for (int axis = 0; axis < axis_count; ++axis) {
            differences |= place(node, axis) ^ coordinates[axis];
        }
        if (differences == 0) {
            return node;
        }
    }
}

void TopoManager::Tables::order_ranks(const Allocation& allocation, const Mapping& mapping,
                                      std::span<const int> positions) {
    const bool layout_decides = positions.empty() && mapping.is_identity();
    if (layout_decides && !allocation.insides_) {
        return;
    }
    std::vector<std::int32_t> starts(allocation.node_count()), position_rows, arrival_rows;
    std::map<std::vector<int>, int> start_of_keys;
    std::vector<int> keys;
    bool any_out_of_order = false;
    for (int node = 0; node < allocation.node_count(); ++node) {
        const BoundNode* inside = allocation.inside(node);
        if (layout_decides && node > 0 && inside != nullptr && inside == allocation.inside(node - 1)) {
            starts[node] = starts[node - 1];
            continue;
        }
        keys.clear();
        for (int arrival = 0; arrival < ranks.size(node); ++arrival) {
            const int rank = ranks.member(node, arrival);
            const int place = allocation.place_of(mapping.slot_of(rank));
            keys.push_back(!positions.empty()  ? positions[rank]
                           : inside != nullptr ? inside->bindings[place].cores.front()
                                               : place);
        }
        const auto start = static_cast<int>(position_rows.size());
        const auto [entry, is_new] = start_of_keys.try_emplace(keys, start);
        starts[node] = entry->second;
        if (is_new) {
            const std::vector<int> order = ascending_order(keys);
            arrival_rows.insert(arrival_rows.end(), order.begin(), order.end());
            position_rows.resize(arrival_rows.size());
            for (int nth = 0; nth < std::ssize(order); ++nth) {
                const int position = positions.empty() ? nth : keys[order[nth]];
                position_rows[start + order[nth]] = position;
                any_out_of_order |= position != order[nth];
            }
        }
    }
    if (any_out_of_order) {
        order_of_node = FlatTable(starts);
        position_of_arrival = FlatTable(position_rows);
        arrivals_in_t_order = FlatTable(arrival_rows);
    }
}
} // namespace topomgr
