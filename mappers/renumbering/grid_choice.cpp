#include "mappers/renumbering/renumbering.hpp"
#include "topomgr/stencil.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/divisors.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/traffic/stencil_axes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

namespace topomgr {
namespace {
struct Grid {
    double off_node = 0;
    double total = 0;
    std::vector<int> ranks;

    /// Like MPI_Dims_create, it puts the larger extents first among equals.
    bool operator<(const Grid& other) const {
        return std::tie(off_node, total, other.ranks) < std::tie(other.off_node, other.total, ranks);
    }
};

/// The few grids with the least traffic off a node, given that each node holds one tile of the grid.
class GridSearch {
public:
    explicit GridSearch(std::span<const DomainAxis> axes) : axes_(axes) {
        for (const DomainAxis& axis : axes) {
            if (axis.ranks < 0 || !(axis.weight > 0) || !std::isfinite(axis.weight)) {
                fail("an axis needs 0 or more ranks and a weight above 0, got {} and {}", axis.ranks,
                     axis.weight);
            }
            heaviest_ = std::max(heaviest_, axis.weight);
        }
    }

    /// A whole number, so that sums are exact and equal axes tie.
    [[nodiscard]] double weight(std::size_t axis) const {
        return std::max(1.0, std::round(axes_[axis].weight / heaviest_ * 65536));
    }

    /// For the axes from `axis` on, with `ranks` in all and `tile` of them on a node.
    const std::vector<Grid>& best(std::size_t axis, int ranks, int tile) {
        const auto [entry, is_new] = known_.try_emplace({axis, ranks, tile});
        std::vector<Grid>& grids = entry->second;
        if (!is_new || axis == axes_.size()) {
            grids.resize(is_new && ranks == 1 && tile == 1 ? 1 : grids.size());
            return grids;
        }
        const auto cuts = [&](int pieces) {
            return pieces > 1 && axes_[axis].periodic ? pieces : pieces - 1;
        };
        for (const int along : divisors(ranks)) {
            const bool is_allowed = axes_[axis].ranks == 0 || axes_[axis].ranks == along;
            for (const int on_node : is_allowed ? divisors(std::gcd(along, tile)) : std::vector<int>{}) {
                if (ranks / along % (tile / on_node) != 0) {
                    continue;
                }
                for (Grid grid : best(axis + 1, ranks / along, tile / on_node)) {
                    grid.off_node += weight(axis) * cuts(along / on_node);
                    grid.total += weight(axis) * cuts(along);
                    grid.ranks.insert(grid.ranks.begin(), along);
                    keep_if_good(grids, std::move(grid));
                }
            }
        }
        return grids;
    }

private:
    static void keep_if_good(std::vector<Grid>& grids, Grid grid) {
        constexpr std::size_t kept = 8;
        const auto same = std::find_if(grids.begin(), grids.end(),
                                       [&](const Grid& other) { return other.ranks == grid.ranks; });
        if (same == grids.end()) {
            grids.push_back(std::move(grid));
        } else if (grid < *same) {
            *same = std::move(grid);
        }
        std::sort(grids.begin(), grids.end());
        grids.resize(std::min(kept, grids.size()));
    }

    std::span<const DomainAxis> axes_;
    double heaviest_ = 0;
    std::map<std::tuple<std::size_t, int, int>, std::vector<Grid>> known_;
};
} // namespace

std::vector<int> choose_grid(std::span<const DomainAxis> axes, const Allocation& allocation) {
    within_limit(std::ssize(axes), limits::axes, "axes");
    int tile = 0;
    for (int node = 0; node < allocation.node_count(); ++node) {
        tile = std::gcd(tile, allocation.slots_on(node));
    }
    GridSearch search(axes);
    const std::vector<Grid>& grids = search.best(0, allocation.slot_count(), tile);
    if (grids.empty()) {
        fail("no grid with the given extents has {} ranks", allocation.slot_count());
    }
    if (grids.size() == 1 || allocation.node_count() == 1) {
        return grids.front().ranks;
    }
    MapOptions options;
    options.effort = Effort::fast;
    std::vector<std::pair<std::int64_t, std::int64_t>> costs;
    for (const Grid& grid : grids) {
        std::vector<StencilAxis> stencil;
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            stencil.push_back({grid.ranks[axis], axes[axis].periodic,
                               static_cast<std::int64_t>(search.weight(axis)) * grid.ranks[axis]});
        }
        const HopCost cost = renumber_ranks(make_stencil(stencil), allocation, options).after;
        costs.emplace_back(cost.hop_bytes, cost.off_node_bytes);
    }
    return grids[std::min_element(costs.begin(), costs.end()) - costs.begin()].ranks;
}
} // namespace topomgr
