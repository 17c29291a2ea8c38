#pragma once
#include "topomgr/binding.hpp"
#include "topomgr/export.hpp"
#include "topomgr/network.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace topomgr {
/// The nodes that a job was given and the slots on them. Immutable, and cheap to copy.
///
/// A *node* here is a position in nodes(). A *slot* is where the launcher would start the rank of that
/// number, and a *place* is a slot's position among those of its node.
class TOPOMGR_API Allocation {
public:
    /// `slots_per_node` slots on each node, one node after the other. A node mentioned again counts once.
    Allocation(std::shared_ptr<const Network> network, std::span<const NodeId> nodes, int slots_per_node);
    /// One slot for each mention, in that order.
    Allocation(std::shared_ptr<const Network> network, std::span<const NodeId> node_of_slot);

    /// A copy that knows the inside of its nodes: one entry per node, each with a binding per slot.
    [[nodiscard]] Allocation with_insides(std::vector<std::shared_ptr<const BoundNode>> insides) const;
    /// A copy whose nodes go by these names, one per node, where the launcher's differ from the network's.
    [[nodiscard]] Allocation with_host_names(std::vector<std::string> names) const;

    [[nodiscard]] const Network& network() const { return *network_; }
    [[nodiscard]] const std::shared_ptr<const Network>& shared_network() const { return network_; }
    /// In order of first mention.
    [[nodiscard]] std::span<const NodeId> nodes() const;
    [[nodiscard]] int node_count() const;
    [[nodiscard]] std::string host(int node) const;
    /// Null when the layout is not known.
    [[nodiscard]] const BoundNode* inside(int node) const;

    [[nodiscard]] int slot_count() const;
    [[nodiscard]] int slots_on(int node) const;
    [[nodiscard]] int node_of(int slot) const;
    [[nodiscard]] int place_of(int slot) const;
    [[nodiscard]] int slot_at(int node, int place) const;

    /// Compiles the distances among nodes(); keep the result for as long as it is needed.
    [[nodiscard]] Metric metric() const;

private:
    friend class JobImage;
    friend class TopoManager;
    struct TOPOMGR_LOCAL Slots;
    struct TOPOMGR_LOCAL Insides;
    struct TOPOMGR_LOCAL HostNames;
    Allocation() = default;

    std::shared_ptr<const Network> network_;
    std::shared_ptr<const Slots> slots_;
    std::shared_ptr<const Insides> insides_;
    std::shared_ptr<const HostNames> host_names_;
};
} // namespace topomgr
