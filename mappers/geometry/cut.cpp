#include "mappers/geometry/cut.hpp"

#include "mappers/base/bisector.hpp"
#include "mappers/base/domains.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

namespace topomgr {
namespace {
/// Which dimension of the points each axis of the machine cuts. Empty cuts each part across its longest.
struct Orientation {
    std::vector<int> dimension_of_axis;
    /// A bit for each dimension that runs backwards.
    unsigned mirrored = 0;
};

class Cutter {
public:
    Cutter(const Instance& instance, const Points& points, const Domains& domains,
           const Orientation& orientation)
        : graph_(instance.graph), points_(points), domains_(domains), orientation_(orientation),
          items_(graph_.size()), site_of_(graph_.size()) {
        for (int vertex = 0; vertex < graph_.size(); ++vertex) {
            items_[vertex].second = vertex;
        }
        cut(0, items_, graph_.total_load());
    }

    Labels take() { return std::move(site_of_); }

private:
    using Item = std::pair<float, std::int32_t>;

    [[nodiscard]] int longest_dimension(std::span<const Item> items) const {
        int best = 0;
        float longest = -1;
        for (int dimension = 0; dimension < std::ssize(points_); ++dimension) {
            float low = INFINITY;
            float high = -INFINITY;
            for (const Item& item : items) {
                low = std::min(low, points_[dimension][item.second]);
                high = std::max(high, points_[dimension][item.second]);
            }
            if (high - low > 1.05F * longest) {
                longest = high - low;
                best = dimension;
            }
        }
        return best;
    }

    /// Puts the lowest items first, about `wanted` of the `load`. Returns their number and their load.
    std::pair<std::size_t, Load> select(std::span<Item> items, Load load, Load wanted) const {
        std::size_t taken = 0;
        Load below = 0;
        for (std::span<Item> rest = items; !rest.empty() && below < wanted;) {
            const double fraction = static_cast<double>(wanted - below) / static_cast<double>(load);
            const auto guess =
                std::clamp<std::ptrdiff_t>(std::llround(fraction * double(rest.size())), 1, std::ssize(rest));
            std::nth_element(rest.begin(), rest.begin() + guess - 1, rest.end());
            Load part = 0;
            for (const Item& item : rest.first(guess)) {
                part += graph_.loads[item.second];
            }
            if (below + part <= wanted) {
                taken += guess;
                below += part;
                load -= part;
                rest = rest.subspan(guess);
            } else {
                load = part - graph_.loads[rest[guess - 1].second];
                rest = rest.first(guess - 1);
            }
            if (load <= 0) {
                break;
            }
        }
        return {taken, below};
    }

    void cut(int index, std::span<Item> items, Load load) {
        const Domains::Domain& domain = domains_[index];
        if (domain.halves == 0 || items.empty()) {
            for (const Item& item : items) {
                site_of_[item.second] = domains_.order()[domain.begin];
            }
            return;
        }
        const auto& paired = orientation_.dimension_of_axis;
        const int dimension = paired.empty() ? longest_dimension(items) : paired[domain.axis];
        const float sign = ((orientation_.mirrored >> dimension) & 1) != 0 ? -1 : 1;
        for (Item& item : items) {
            item.first = sign * points_[dimension][item.second];
        }
        const Load wanted =
            share_of_load(load, domains_[domain.halves].capacity, domains_[domain.halves + 1].capacity, 0)
                .most;
        const auto [count, below] = select(items, load, wanted);
        cut(domain.halves, items.first(count), below);
        cut(domain.halves + 1, items.subspan(count), load - below);
    }

    const Graph& graph_;
    const Points& points_;
    const Domains& domains_;
    const Orientation& orientation_;
    std::vector<Item> items_;
    Labels site_of_;
};

template <class Spread>
std::vector<int> widest_first(std::size_t count, Spread spread) {
    std::vector<double> spreads(count);
    std::vector<int> order(count);
    for (std::size_t i = 0; i < count; ++i) {
        order[i] = static_cast<int>(i);
        spreads[i] = spread(order[i]);
    }
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return spreads[a] > spreads[b]; });
    return order;
}

/// Widest with widest first, then the other pairings, then mirror images.
std::vector<Orientation> orientations(const Sites& sites, const Points& points, int tries, Random& random) {
    const std::vector<int> axes = widest_first(sites.grid.axes.size(), [&](int axis) {
        double sum = 0;
        double squares = 0;
        for (int site = 0; site < sites.count; ++site) {
            sum += sites.grid.coordinate(site, axis);
            squares += std::pow(double{sites.grid.coordinate(site, axis)}, 2);
        }
        return squares - sum * sum / sites.count;
    });
    const std::vector<int> dimensions = widest_first(points.size(), [&](int dimension) {
        const auto [low, high] = std::minmax_element(points[dimension].begin(), points[dimension].end());
        return *high - *low;
    });
    std::vector<Orientation> result;
    std::vector<int> order(axes.size());
    std::iota(order.begin(), order.end(), 0);
    for (bool more = axes.size() >= dimensions.size(); more && std::ssize(result) < std::max(1, tries - 1);) {
        Orientation& orientation = result.emplace_back(Orientation{order});
        for (std::size_t rank = 0; rank < axes.size(); ++rank) {
            orientation.dimension_of_axis[axes[order[rank]]] = dimensions[rank % dimensions.size()];
        }
        more = std::next_permutation(order.begin(), order.end());
    }
    if (std::ssize(result) < tries) {
        result.emplace_back();
    }
    for (std::size_t plain = 0; std::ssize(result) < tries && sites.kind != Sites::Kind::tree; ++plain) {
        result.push_back({result[plain].dimension_of_axis, static_cast<unsigned>(random.next())});
    }
    return result;
}
} // namespace

Labels geometric_cuts(const Instance& instance, const Points& points, int tries, Random& random,
                      Runner& runner) {
    const Domains domains(instance.sites, instance.capacities, random);
    const std::vector<Orientation> ways = orientations(instance.sites, points, tries, random);
    std::mutex keeping;
    std::pair<double, int> best_key{INFINITY, INT32_MAX};
    Labels best;
    runner.for_each(static_cast<int>(ways.size()), [&](int way) {
        if (way > 0 && runner.out_of_time()) {
            return;
        }
        Labels site_of = Cutter(instance, points, domains, ways[way]).take();
        const std::pair key(ways.size() > 1 ? placement_cost(instance, site_of) : 0, way);
        if (const std::lock_guard lock(keeping); key < best_key) {
            best_key = key;
            best = std::move(site_of);
        }
    });
    return best;
}
} // namespace topomgr
