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

    /// The job as a sub-communicator sees it: its rank i is ranks[i]. Ranks keep their coordinates and T.
    [[nodiscard]] TopoManager subset(std::span<const int> ranks) const;

    [[nodiscard]] int node_of(int rank) const;
    [[nodiscard]] Location locate(int rank) const;
    /// One per axis of the network, then T.
    [[nodiscard]] std::vector<int> coordinates(int rank) const;
    void coordinates(int rank, std::span<int> out) const;
    /// The inverse of coordinates(); empty where the job has no rank.
    [[nodiscard]] std::optional<int> rank_at(std::span<const int> coordinates) const;
    /// From coordinates without T; empty where the job has no node.
    [[nodiscard]] std::optional<int> node_at(std::span<const int> coordinates, int port = 0) const;
    /// In T order, from coordinates without T.
    [[nodiscard]] std::vector<int> ranks_at(std::span<const int> coordinates) const;
    /// In T order.
    [[nodiscard]] std::vector<int> ranks_on(int node) const;
    /// Ascending, with `rank` itself. Takes a step for each node of the job.
    [[nodiscard]] std::vector<int> ranks_within(int rank, int most_hops) const;

    /// Network links between two ranks' nodes; 0 within a node. An InputError if no route joins them.
    [[nodiscard]] int hops(int a, int b) const;
    /// out[i] = hops(a[i], b[i]), with vector instructions on regular networks. `out` overlaps neither.
    void hops(std::span<const int> a, std::span<const int> b, std::span<int> out) const;
    /// out[i] = hops(from, to[i]), likewise.
    void hops(int from, std::span<const int> to, std::span<int> out) const;
    /// In travel order; Network::link() describes each.
    [[nodiscard]] std::vector<LinkId> route(int from, int to) const;
    /// The index of the candidate with the fewest hops; the first wins a tie.
    [[nodiscard]] int nearest(int from, std::span<const int> candidates) const;
    /// Indices of the candidates, nearest first; ties keep their order.
    [[nodiscard]] std::vector<int> order_by_distance(int from, std::span<const int> candidates) const;

private:
    friend class JobImage;
    struct TOPOMGR_LOCAL Tables;
    TOPOMGR_LOCAL TopoManager(Allocation allocation, std::shared_ptr<const Tables> tables);
    [[nodiscard]] TOPOMGR_LOCAL int node_hops(int a, int b) const;

    Allocation allocation_;
    Mapping mapping_;
    std::shared_ptr<const Tables> tables_;
};
} // namespace topomgr
