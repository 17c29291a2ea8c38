#pragma once
#include "topomgr/export.hpp"

#include <array>
#include <span>
#include <vector>

/// The layout that Charm++ uses: an array per coordinate, and a nested array over the whole machine.
class TOPOMGR_API FourArrays {
public:
    using Point = std::array<int, 3>;
    /// `router_of_node` is indexed by the entries of `node_of_rank`.
    FourArrays(Point extents, std::span<const int> node_of_rank, std::span<const Point> router_of_node);

    [[nodiscard]] int hops(int a, int b) const;
    void sort_by_hops(int from, std::span<const int> ranks, std::span<int> order) const;

private:
    Point extents_;
    std::vector<int> x_, y_, z_, t_;
    std::vector<std::vector<std::vector<std::vector<int>>>> rank_at_;
};
