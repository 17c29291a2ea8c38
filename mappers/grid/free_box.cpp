#include "mappers/grid/free_box.hpp"

#include "mappers/grid/tiles.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace topomgr {
namespace {
/// The routers at which the job has the most slots.
class FreeRouters {
public:
    FreeRouters(const Allocation& allocation, const GridMetric& metric) : axes_(metric.axes) {
        for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
            strides_.push_back(axis == 0 ? 1 : strides_.back() * axes_[axis - 1].extent);
        }
        std::map<int, Load> slots_at;
        for (int node = 0; node < allocation.node_count(); ++node) {
            const auto at = metric.coordinates.begin() + node * std::ssize(axes_);
            const int router = std::inner_product(strides_.begin(), strides_.end(), at, 0);
            slots = std::max(slots, slots_at[router] += allocation.slots_on(node));
            router_of_node_.push_back(router);
        }
        for (const auto& [router, held] : slots_at) {
            if (held == slots) {
                routers_.push_back(router);
            }
        }
    }

    [[nodiscard]] Load count() const { return std::ssize(routers_); }

    /// The nodes of the first box with these sides.
    [[nodiscard]] Labels box(const std::vector<int>& sides) const {
        // Corners of ever more axes of the box. Doubling a side takes one pass.
        Labels corners = routers_;
        for (std::size_t axis = 0; axis < axes_.size() && !corners.empty(); ++axis) {
            for (int length = 1; length < sides[axis] && !corners.empty();
                 length += std::min(length, sides[axis] - length)) {
                const Labels shorter = corners;
                std::erase_if(corners, [&](int corner) {
                    return sides[axis] > axes_[axis].extent ||
                           !std::ranges::binary_search(
                               shorter, moved(corner, axis, std::min(length, sides[axis] - length)));
                });
            }
        }
        Labels nodes;
        for (int node = 0; node < std::ssize(router_of_node_) && !corners.empty(); ++node) {
            bool is_inside = true;
            for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
                const int ahead = position(router_of_node_[node], axis) - position(corners.front(), axis);
                is_inside &= (ahead + axes_[axis].extent) % axes_[axis].extent < sides[axis];
            }
            if (is_inside) {
                nodes.push_back(node);
            }
        }
        return nodes;
    }

    Load slots = 0;

private:
    [[nodiscard]] int position(int router, std::size_t axis) const {
        return router / strides_[axis] % axes_[axis].extent;
    }

    /// -1 off a mesh's edge.
    [[nodiscard]] int moved(int router, std::size_t axis, int steps) const {
        const bool passes_end = position(router, axis) + steps >= axes_[axis].extent;
        return passes_end && !axes_[axis].wraps
                   ? -1
                   : router + (steps - (passes_end ? axes_[axis].extent : 0)) * strides_[axis];
    }

    const std::vector<Axis>& axes_;
    std::vector<int> strides_;
    Labels router_of_node_;
    Labels routers_;
};
} // namespace

Labels find_free_box(const TaskGrid& grid, const Allocation& allocation, const GridMetric& metric) {
    const FreeRouters free(allocation, metric);
    const std::vector<Tiling> tilings = find_tilings(grid, free.slots, free.count());
    constexpr double nearly_as_good = 1.15;
    int tries_left = 24;
    for (const Tiling& tiling : tilings) {
        std::vector<int> sides = tiling.counts;
        std::erase(sides, 1);
        if (sides.size() > metric.axes.size() || tiling.surface > nearly_as_good * tilings.front().surface) {
            continue;
        }
        sides.resize(metric.axes.size(), 1);
        std::ranges::sort(sides);
        do {
            if (Labels nodes = free.box(sides); !nodes.empty() || --tries_left == 0) {
                return nodes;
            }
        } while (std::ranges::next_permutation(sides).found);
    }
    return {};
}
} // namespace topomgr
