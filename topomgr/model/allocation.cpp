#include "topomgr/allocation.hpp"

#include "topomgr/model/allocation_tables.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/plural.hpp"

#include <unordered_map>

namespace topomgr {
namespace {
/// Fills `distinct` with the nodes in order of first mention, and returns every mention's position there.
std::vector<std::int32_t> number_nodes(const Network& network, std::span<const NodeId> mentions,
                                       FlatTable& distinct) {
    if (mentions.empty()) {
        fail("a job needs at least one node");
    }
    // A position plus one, or 0. A small job on a large machine does not pay for the machine.
    const int machine_nodes = network.node_count();
    std::vector<std::int32_t> dense(machine_nodes <= 16 * std::ssize(mentions) ? machine_nodes : 0, 0);
    std::unordered_map<int, std::int32_t> sparse;

    std::vector<int> nodes;
    std::vector<std::int32_t> positions(mentions.size());
    for (std::size_t mention = 0; mention < mentions.size(); ++mention) {
        const int node = static_cast<int>(mentions[mention]);
        if (node < 0 || node >= machine_nodes) {
            fail("there is no node {} in a machine of {}", node, machine_nodes);
        }
        std::int32_t& known = dense.empty() ? sparse[node] : dense[node];
        if (known == 0) {
            if (!network.is_compute(NodeId{node})) {
                fail("{} is a service node, so it cannot be in a job",
                     quoted(network.node_name(NodeId{node})));
            }
            nodes.push_back(node);
            known = static_cast<std::int32_t>(nodes.size());
        }
        positions[mention] = known - 1;
    }
    distinct = FlatTable::of_words(nodes.size());
    for (std::size_t position = 0; position < nodes.size(); ++position) {
        distinct.set(position, nodes[position]);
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
    const auto count = static_cast<int>(slots->nodes.size());
    slots->by_node = Grouping(within_limit(std::int64_t{count} * slots_per_node, limits::ranks, "slots"),
                              count, slots_per_node);
    slots_ = std::move(slots);
}

Allocation::Allocation(std::shared_ptr<const Network> network, std::span<const NodeId> node_of_slot)
    : network_(std::move(network)) {
    within_limit(std::ssize(node_of_slot), limits::ranks, "slots");
    auto slots = std::make_shared<Slots>();
    const std::vector<std::int32_t> positions = number_nodes(*network_, node_of_slot, slots->nodes);
    slots->by_node = Grouping(positions, static_cast<int>(slots->nodes.size()));
    slots_ = std::move(slots);
}

Allocation Allocation::with_insides(std::vector<std::shared_ptr<const BoundNode>> insides) const {
    if (std::ssize(insides) != node_count()) {
        fail("{} for {}", counted(std::ssize(insides), "node layout"), counted(node_count(), "node"));
    }
    auto table = std::make_shared<Insides>();
    std::unordered_map<const BoundNode*, int> index_of;
    std::vector<std::int32_t> indices(insides.size());
    for (int node = 0; node < node_count(); ++node) {
        if (insides[node] && std::ssize(insides[node]->bindings) != slots_on(node)) {
            fail("{} has {} but {}", quoted(host(node)), counted(slots_on(node), "slot"),
                 counted(std::ssize(insides[node]->bindings), "binding"));
        }
        const auto [entry, is_new] = index_of.try_emplace(insides[node].get(), index_of.size());
        if (is_new) {
            table->distinct.push_back(std::move(insides[node]));
        }
        indices[node] = entry->second;
    }
    table->index_of_node = FlatTable(indices);
    Allocation copy = *this;
    copy.insides_ = std::move(table);
    return copy;
}

Allocation Allocation::with_host_names(std::vector<std::string> names) const {
    if (std::ssize(names) != node_count()) {
        fail("{} for {}", counted(std::ssize(names), "host name"), counted(node_count(), "node"));
    }
    std::vector<std::int32_t> first{0};
    for (const std::string& name : names) {
        first.push_back(within_limit(first.back() + std::ssize(name), INT32_MAX, "letters in host names"));
    }
    auto table = std::make_shared<HostNames>(HostNames{FlatTable(first), FlatTable(first.back(), UINT8_MAX)});
    std::size_t next = 0;
    for (const std::string& name : names) {
        for (const unsigned char letter : name) {
            table->letters.set(next++, letter);
        }
    }
    Allocation copy = *this;
    copy.host_names_ = std::move(table);
    return copy;
}

std::span<const NodeId> Allocation::nodes() const {
    return slots_->nodes.words<NodeId>();
}

int Allocation::node_count() const {
    return static_cast<int>(slots_->nodes.size());
}

std::string Allocation::host(int node) const {
    if (!host_names_) {
        return network_->node_name(nodes()[node]);
    }
    std::string name;
    for (int letter = host_names_->first[node]; letter < host_names_->first[node + 1]; ++letter) {
        name += static_cast<char>(host_names_->letters[letter]);
    }
    return name;
}

const BoundNode* Allocation::inside(int node) const {
    return insides_ ? insides_->distinct[insides_->index_of_node[node]].get() : nullptr;
}

int Allocation::slot_count() const {
    return slots_->by_node.item_count();
}

int Allocation::slots_on(int node) const {
    return slots_->by_node.size(node);
}

int Allocation::node_of(int slot) const {
    return slots_->by_node.group_of(slot);
}

int Allocation::place_of(int slot) const {
    return slots_->by_node.position_of(slot);
}

int Allocation::slot_at(int node, int place) const {
    return slots_->by_node.member(node, place);
}

Metric Allocation::metric() const {
    return network_->compile_metric(nodes());
}
} // namespace topomgr
