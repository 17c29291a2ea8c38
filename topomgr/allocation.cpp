#include "topomgr/allocation.hpp"

#include "topomgr/detail/checked.hpp"
#include "topomgr/limits.hpp"

#include <numeric>
#include <unordered_map>

namespace topomgr {
struct Allocation::Slots {
    std::vector<NodeId> nodes;
    int count = 0;
    /// Above 0 when every node has this many consecutive slots; the tables below are then empty.
    int per_node = 0;
    std::vector<std::int32_t> node_of;
    std::vector<std::int32_t> place_of;
    /// Node n's slots are by_node[first[n]] to by_node[first[n + 1] - 1].
    std::vector<std::int32_t> first;
    std::vector<std::int32_t> by_node;
};

namespace {
/// Appends each node to `distinct` at its first mention, and returns every mention's position there.
std::vector<std::int32_t> number_nodes(const Network& network, std::span<const NodeId> mentions,
                                       std::vector<NodeId>& distinct) {
    if (mentions.empty()) {
        fail("a job needs at least one node");
    }
    std::unordered_map<NodeId, std::int32_t> position;
    std::vector<std::int32_t> positions;
    positions.reserve(mentions.size());
    const int machine_nodes = network.node_count();
    for (const NodeId node : mentions) {
        const auto [entry, is_new] = position.try_emplace(node, static_cast<std::int32_t>(distinct.size()));
        if (is_new) {
            if (static_cast<int>(node) < 0 || static_cast<int>(node) >= machine_nodes) {
                fail("there is no node {} in a machine of {}", static_cast<int>(node), machine_nodes);
            }
            if (!network.is_compute(node)) {
                fail("{} is a service node, so it cannot be in a job", quoted(network.node_name(node)));
            }
            distinct.push_back(node);
        }
        positions.push_back(entry->second);
    }
    return positions;
}
} // namespace

Allocation::Allocation(std::shared_ptr<const Network> network, std::span<const NodeId> nodes,
                       int slots_per_node)
    : network_(std::move(network)) {
    if (slots_per_node < 1) {
        fail("a node needs at least 1 slot, got {}", slots_per_node);
    }
    auto slots = std::make_shared<Slots>();
    number_nodes(*network_, nodes, slots->nodes);
    slots->count = within_limit(std::ssize(slots->nodes) * slots_per_node, limits::ranks, "slots");
    slots->per_node = slots_per_node;
    slots_ = std::move(slots);
}

Allocation::Allocation(std::shared_ptr<const Network> network, std::span<const NodeId> node_of_slot)
    : network_(std::move(network)) {
    auto slots = std::make_shared<Slots>();
    slots->count = within_limit(std::ssize(node_of_slot), limits::ranks, "slots");
    slots->node_of = number_nodes(*network_, node_of_slot, slots->nodes);
    slots->first.assign(slots->nodes.size() + 1, 0);
    slots->place_of.reserve(slots->count);
    for (const int node : slots->node_of) {
        slots->place_of.push_back(slots->first[node + 1]++);
    }
    std::partial_sum(slots->first.begin(), slots->first.end(), slots->first.begin());
    slots->by_node.resize(slots->count);
    for (int slot = 0; slot < slots->count; ++slot) {
        slots->by_node[slots->first[slots->node_of[slot]] + slots->place_of[slot]] = slot;
    }
    slots_ = std::move(slots);
}

Allocation Allocation::with_insides(std::vector<std::shared_ptr<const BoundNode>> insides) const {
    if (std::ssize(insides) != node_count()) {
        fail("{} node layouts for {} nodes", insides.size(), node_count());
    }
    for (int node = 0; node < node_count(); ++node) {
        if (insides[node] && std::ssize(insides[node]->bindings) != slots_on(node)) {
            fail("{} has {} slots but {} bindings", quoted(host(node)), slots_on(node),
                 insides[node]->bindings.size());
        }
    }
    Allocation copy = *this;
    copy.insides_ = std::make_shared<const decltype(insides)>(std::move(insides));
    return copy;
}

Allocation Allocation::with_host_names(std::vector<std::string> names) const {
    if (std::ssize(names) != node_count()) {
        fail("{} host names for {} nodes", names.size(), node_count());
    }
    Allocation copy = *this;
    copy.host_names_ = std::make_shared<const decltype(names)>(std::move(names));
    return copy;
}

std::span<const NodeId> Allocation::nodes() const {
    return slots_->nodes;
}

int Allocation::node_count() const {
    return static_cast<int>(slots_->nodes.size());
}

std::string Allocation::host(int node) const {
    return host_names_ ? (*host_names_)[node] : network_->node_name(slots_->nodes[node]);
}

const BoundNode* Allocation::inside(int node) const {
    return insides_ ? (*insides_)[node].get() : nullptr;
}

int Allocation::slot_count() const {
    return slots_->count;
}

int Allocation::slots_on(int node) const {
    return slots_->per_node > 0 ? slots_->per_node : slots_->first[node + 1] - slots_->first[node];
}

int Allocation::node_of(int slot) const {
    return slots_->per_node > 0 ? slot / slots_->per_node : slots_->node_of[slot];
}

int Allocation::place_of(int slot) const {
    return slots_->per_node > 0 ? slot % slots_->per_node : slots_->place_of[slot];
}

int Allocation::slot_at(int node, int place) const {
    return slots_->per_node > 0 ? node * slots_->per_node + place
                                : slots_->by_node[slots_->first[node] + place];
}

Metric Allocation::metric() const {
    return network_->compile_metric(slots_->nodes);
}
} // namespace topomgr
