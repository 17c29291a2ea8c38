#include "tests/benchmarks/queries/four_arrays.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

FourArrays::FourArrays(Point extents, std::span<const int> node_of_rank,
                       std::span<const Point> router_of_node)
    : extents_(extents), x_(node_of_rank.size()), y_(x_), z_(x_), t_(x_) {
    constexpr int cores_per_router = 64;
    rank_at_.assign(extents[0],
                    std::vector(extents[1], std::vector(extents[2], std::vector(cores_per_router, -1))));
    for (std::size_t rank = 0; rank < node_of_rank.size(); ++rank) {
        const auto [x, y, z] = router_of_node[node_of_rank[rank]];
        std::vector<int>& ranks = rank_at_[x][y][z];
        const auto vacant = std::find(ranks.begin(), ranks.end(), -1);
        *vacant = static_cast<int>(rank);
        x_[rank] = x;
        y_[rank] = y;
        z_[rank] = z;
        t_[rank] = static_cast<int>(vacant - ranks.begin());
    }
}

int FourArrays::hops(int a, int b) const {
    const auto along = [](int offset, int extent) {
        const int gap = std::abs(offset);
        return std::min(gap, extent - gap);
    };
    return along(x_[a] - x_[b], extents_[0]) + along(y_[a] - y_[b], extents_[1]) +
           along(z_[a] - z_[b], extents_[2]);
}

void FourArrays::sort_by_hops(int from, std::span<const int> ranks, std::span<int> order) const {
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](int a, int b) { return hops(from, ranks[a]) < hops(from, ranks[b]); });
}
