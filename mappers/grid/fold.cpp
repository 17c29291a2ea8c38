#include "mappers/grid/fold.hpp"

#include "mappers/grid/jagged.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace topomgr {
namespace {
/// One axis of the box that the sites fill.
struct Side {
    int length = 1;
    /// Between the numbers of adjacent sites.
    int site_stride = 1;
    /// The ring's length, or infinity.
    double ring = INFINITY;
    /// The product of the digits that it holds so far, which is how far the next one steps.
    int taken = 1;
};

/// A tile's position along one axis is spelled in digits, each of which moves along one side.
struct Digit {
    int side;
    int count;
    int step;
};

/// The walk through an axis's digits, lowest first: a snake or, to close a ring, a comb.
struct Walk {
    std::vector<Digit> digits;
    bool comb = false;
    double length = 0;
};

std::vector<Side> box_of(const Sites& sites) {
    std::vector<Side> sides;
    std::int64_t cells = 1;
    for (int axis = 0; axis < std::ssize(sites.grid.axes) && cells <= sites.count; ++axis) {
        float low = INFINITY;
        float high = 0;
        for (int site = 0; site < sites.count; ++site) {
            low = std::min(low, sites.grid.coordinate(site, axis));
            high = std::max(high, sites.grid.coordinate(site, axis));
        }
        sides.push_back({static_cast<int>(high - low) + 1, static_cast<int>(cells),
                         sites.grid.rings[axis / 4][axis % 4]});
        cells *= sides.back().length;
    }
    return cells == sites.count ? sides : std::vector<Side>{};
}

/// Branch and bound over the ways to divide each axis's tiles among the sides, heaviest axis first.
class FoldSearch {
public:
    FoldSearch(const TaskGrid& grid, std::vector<Side> sides)
        : grid_(grid), sides_(std::move(sides)), walks_(grid.axes.size()), order_(grid.axes.size()) {}

    void try_tiling(const Tiling& tiling) {
        tiling_ = &tiling;
        const auto traffic = [&](int axis) {
            return plane_weight(grid_, axis) * plane_count(grid_.axes[axis], tiling.counts[axis]);
        };
        std::iota(order_.begin(), order_.end(), 0);
        std::stable_sort(order_.begin(), order_.end(), [&](int a, int b) { return traffic(a) > traffic(b); });
        work_left_ = 20'000;
        start_axis(0, tiling.surface);
    }

    double best_cost = INFINITY;
    std::vector<Walk> best_walks;

private:
    /// `cost` counts every plane of the axes still to come as one hop.
    void start_axis(std::size_t rank, double cost) {
        if (rank == order_.size()) {
            best_cost = cost;
            best_walks = walks_;
            return;
        }
        double tiles = 1;
        double room = 1;
        for (std::size_t later = rank; later < order_.size(); ++later) {
            tiles *= tiling_->counts[order_[later]];
        }
        for (const Side& side : sides_) {
            const int positions = side.length / side.taken;
            room *= positions;
        }
        if (tiles <= room) {
            std::vector<Digit> digits;
            divide(rank, 0, tiling_->counts[order_[rank]], digits, cost);
        }
    }

    void divide(std::size_t rank, int side, int left, std::vector<Digit>& digits, double cost) {
        if (left == 1) {
            const int axis = order_[rank];
            walks_[axis] = best_walk(digits, grid_.axes[axis].periodic);
            const double detour = walks_[axis].length - plane_count(grid_.axes[axis], tiling_->counts[axis]);
            if (cost += detour * plane_weight(grid_, axis); cost < best_cost) {
                start_axis(rank + 1, cost);
            }
            return;
        }
        if (side == std::ssize(sides_) || --work_left_ < 0) {
            return;
        }
        Side& here = sides_[side];
        for (int count = std::min(left, here.length / here.taken); count > 1 && tiling_->surface < best_cost;
             --count) {
            if (left % count == 0) {
                digits.push_back({side, count, here.taken});
                here.taken *= count;
                divide(rank, side + 1, left / count, digits, cost);
                here.taken /= count;
                digits.pop_back();
            }
        }
        if (tiling_->surface < best_cost) {
            divide(rank, side + 1, left, digits, cost);
        }
    }

    [[nodiscard]] double hops(const Digit& digit, int steps) const {
        return std::min<double>(steps * digit.step, sides_[digit.side].ring - steps * digit.step);
    }

    [[nodiscard]] Walk best_walk(std::vector<Digit> digits, bool periodic) const {
        std::stable_sort(digits.begin(), digits.end(),
                         [](const Digit& a, const Digit& b) { return a.step < b.step; });
        Walk best{{}, false, digits.empty() ? 0 : INFINITY};
        for (auto top = digits.rbegin(); top != digits.rend(); ++top) {
            Walk walk{digits};
            std::rotate(walk.digits.begin() + (digits.rend() - top) - 1,
                        walk.digits.begin() + (digits.rend() - top), walk.digits.end());
            double closing = 0;
            int passes = 1;
            for (auto digit = walk.digits.rbegin(); digit != walk.digits.rend();
                 passes *= digit->count, ++digit) {
                walk.length += static_cast<double>(passes) * (digit->count - 1) * hops(*digit, 1);
                closing += passes % 2 == 1 ? hops(*digit, digit->count - 1) : 0;
            }
            if (periodic && digits.size() > 1 && top->count % 2 == 0) {
                const double back =
                    (top->count - 1) * hops(*top, 1) - (top->count - 2) * hops(walk.digits[0], 1);
                walk.comb = back < closing;
                closing = std::min(closing, back);
            }
            walk.length += periodic ? closing : 0;
            if (walk.length < best.length) {
                best = std::move(walk);
            }
        }
        return best;
    }

    const TaskGrid& grid_;
    std::vector<Side> sides_;
    const Tiling* tiling_ = nullptr;
    std::vector<Walk> walks_;
    std::vector<int> order_;
    int work_left_ = 0;
};

/// What each position along the walk adds to a site's number. A comb snakes through all but the first column,
/// and comes home along that.
Labels site_offsets(const Walk& walk, const std::vector<Side>& sides) {
    Labels line{0};
    for (const Digit& digit : walk.digits) {
        const int step = digit.step * sides[digit.side].site_stride;
        const int spine = walk.comb && &digit == &walk.digits.back() ? 1 : 0;
        const int teeth = static_cast<int>(line.size()) - spine;
        Labels longer;
        for (int row = 0; row < digit.count; ++row) {
            for (int i = 0; i < teeth; ++i) {
                longer.push_back(row * step + line[spine + (row % 2 == 0 ? i : teeth - 1 - i)]);
            }
        }
        for (int row = spine * digit.count; row-- > 0;) {
            longer.push_back(row * step);
        }
        line = std::move(longer);
    }
    return line;
}
} // namespace

std::optional<Folding> fold_grid(const TaskGrid& grid, const Sites& sites, std::span<const Load> capacities) {
    const std::vector<Side> sides = box_of(sites);
    if (sides.empty()) {
        return std::nullopt;
    }
    const auto [smallest, largest] = std::minmax_element(capacities.begin(), capacities.end());
    FoldSearch search(grid, sides);
    const auto try_best_of = [&](const std::vector<Tiling>& tilings) {
        // Of each kind, as many that are cut short will not fold.
        std::array<int, 2> tries_left{64, 64};
        for (const Tiling& tiling : tilings) {
            if (tiling.surface < search.best_cost && tries_left[int{tiling.is_even}]-- > 0) {
                search.try_tiling(tiling);
            }
        }
    };
    try_best_of(find_tilings(grid, *smallest, sites.count));
    const double cost_of_boxes = search.best_cost;
    try_best_of(find_jagged_tilings(grid, *smallest, sites.count, cost_of_boxes));
    if (search.best_walks.empty()) {
        return std::nullopt;
    }
    std::vector<Labels> offsets;
    Load tiles = 1;
    for (const Walk& walk : search.best_walks) {
        tiles *= std::ssize(offsets.emplace_back(site_offsets(walk, sides)));
    }
    if (search.best_cost < cost_of_boxes) {
        return Folding{label_by_jagged_tile(grid, offsets), search.best_cost};
    }
    const bool full = tiles * *largest == std::ssize(grid.task_of_cell);
    // Shapes other than boxes can come near the best boxes, even if those are too many to fit.
    const double least_surface = find_tilings(grid, *smallest, INT32_MAX).front().surface;
    return Folding{label_by_tile(grid, offsets), search.best_cost,
                   full ? (search.best_cost + 1e-9) / (least_surface + 1e-9) : INFINITY};
}

void slide_folding(const Sites& sites, int task, int site, Labels& site_of) {
    for (const Side& side : box_of(sites)) {
        const auto position = [&](int of_site) { return of_site / side.site_stride % side.length; };
        const int from = position(site_of[task]);
        const int to = position(site);
        for (const int direction : {1, -1}) {
            const auto slid = [&](int of_site) { return to + direction * (position(of_site) - from); };
            const auto fits = [&](int of_site) { return slid(of_site) >= 0 && slid(of_site) < side.length; };
            if (side.ring == side.length || std::ranges::all_of(site_of, fits)) {
                for (std::int32_t& each : site_of) {
                    each += ((slid(each) + side.length) % side.length - position(each)) * side.site_stride;
                }
                break;
            }
        }
    }
}
} // namespace topomgr
