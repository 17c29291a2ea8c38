#pragma once
#include "topomgr/model/allocation_tables.hpp"
#include "topomgr/queries/hop_table.hpp"
#include "topomgr/support/flat_table.hpp"
#include "topomgr/support/grouping.hpp"
#include "topomgr/topo_manager.hpp"

// Everything in a TopoManager that grows with the job.
namespace topomgr {
struct TopoManager::Tables {
    /// A rank's *arrival* is its position among its node's ranks here, which ascend.
    Grouping ranks;
    HopTable hops;
    int ranks_per_node = 0;
    int axis_count = 0;
    /// A row per node: its coordinates, then its port.
    FlatTable places;
    /// Open addressing by a hash of that row: a node plus one, or 0. The size is a power of two.
    FlatTable node_by_place;
    /// Where the node's rows of the two tables below start; alike nodes share rows. All three are empty when
    /// ranks arrive in T order on every node.
    FlatTable order_of_node;
    FlatTable position_of_arrival;
    FlatTable arrivals_in_t_order;

    template <class Image>
    void transfer(Image& image) {
        image(ranks, hops, ranks_per_node, axis_count, places, node_by_place, order_of_node,
              position_of_arrival, arrivals_in_t_order);
    }

    [[nodiscard]] int position(int node, int arrival) const {
        return order_of_node.empty() ? arrival : position_of_arrival[order_of_node[node] + arrival];
    }
    /// Of the node's rank with the `nth` lowest T.
    [[nodiscard]] int arrival(int node, int nth) const {
        return order_of_node.empty() ? nth : arrivals_in_t_order[order_of_node[node] + nth];
    }
    [[nodiscard]] int place(int node, int column) const {
        return places[std::size_t(node) * (axis_count + 1) + column];
    }
    /// -1 where the job has none.
    [[nodiscard]] int node_at(std::span<const int> coordinates, int port) const;

    /// `positions` has each rank's position on its node; without it they are counted in core order.
    static std::shared_ptr<Tables> build(const Allocation& allocation, const Mapping& mapping,
                                         std::span<const int> positions);

private:
    void index_places(const Allocation& allocation);
    void order_ranks(const Allocation& allocation, const Mapping& mapping, std::span<const int> positions);
};
} // namespace topomgr
