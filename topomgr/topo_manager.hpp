#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/mapping.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace topomgr {
/// Where a rank runs.
struct Location {
    /// Position in the allocation.
    int node = 0;
    /// Its slot's position on the node, which indexes BoundNode::bindings.
    int place = 0;
    /// Tells apart nodes with the same coordinates.
    int port = 0;
    /// port x ranks_per_node() + the rank's position on its node, in core order and then rank order.
    int t = 0;
};

/// The X/Y/Z/T queries over an allocation and a mapping. Immutable, cheap to copy and safe to share between
/// threads. A rank outside the job is an InputError.
class TOPOMGR_API TopoManager {
public:
    /// One rank per slot, in the launcher's order.
    explicit TopoManager(const Allocation& allocation);
    TopoManager(Allocation allocation, Mapping mapping);

    [[nodiscard]] const Allocation& allocation() const { return allocation_; }
    [[nodiscard]] const Mapping& mapping() const { return mapping_; }
    [[nodiscard]] int rank_count() const { return mapping_.task_count(); }
    /// The most ranks on any one node.
    [[nodiscard]] int ranks_per_node() const;
    /// The extent of T: the network's ports x ranks_per_node(), whichever nodes the job owns.
    [[nodiscard]] int t_size() const;

    [[nodiscard]] Location locate(int rank) const;
    /// One per axis of the network, then T.
    [[nodiscard]] std::vector<int> coordinates(int rank) const;
    /// The inverse of coordinates(); empty where the job has no rank.
    [[nodiscard]] std::optional<int> rank_at(std::span<const int> coordinates) const;
    /// Network links between two ranks' nodes; 0 within a node.
    [[nodiscard]] int hops(int a, int b) const;

private:
    struct Tables;
    Allocation allocation_;
    Mapping mapping_;
    std::shared_ptr<const Tables> tables_;
};
} // namespace topomgr
