#include "mappers/base/compact_nodes.hpp"

#include <algorithm>
#include <cmath>

namespace topomgr {
namespace {
/// Squared and straight on a grid, so that the nearest nodes form a ball and not a thin-tipped diamond.
double remoteness(const GridMetric& metric, int a, int b) {
    double total = 0;
    const std::size_t axes = metric.axes.size();
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const int gap = std::abs(metric.coordinates[a * axes + axis] - metric.coordinates[b * axes + axis]);
        total += std::pow(metric.axes[axis].wraps ? std::min(gap, metric.axes[axis].extent - gap) : gap, 2);
    }
    return total;
}

double remoteness(const auto& metric, int a, int b) {
    return metric(a, b);
}

/// The nodes nearest `centre`, and their summed remoteness by slot.
template <class Concrete>
std::pair<double, Labels> ball(const Allocation& allocation, const Concrete& metric, int centre, int slots,
                               const std::vector<char>& required) {
    const int count = allocation.node_count();
    std::vector<std::tuple<double, int, int>> nearest;
    nearest.reserve(count);
    for (int node = 0; node < count; ++node) {
        nearest.emplace_back(required[node] != 0 ? -1 : remoteness(metric, centre, node),
                             -allocation.slots_on(node), node);
    }
    const auto enough = nearest.begin() + std::min<std::ptrdiff_t>(
                                              count, slots + std::count(required.begin(), required.end(), 1));
    std::nth_element(nearest.begin(), enough - 1, nearest.end());
    std::sort(nearest.begin(), enough);
    std::pair<double, Labels> result;
    for (auto entry = nearest.begin(); entry != enough && (slots > 0 || std::get<0>(*entry) < 0); ++entry) {
        const int node = std::get<2>(*entry);
        result.first += remoteness(metric, centre, node) * std::clamp(slots, 0, allocation.slots_on(node));
        result.second.push_back(node);
        slots -= allocation.slots_on(node);
    }
    return result;
}
} // namespace

Labels compact_nodes(const Allocation& allocation, const Metric& metric, int slots, const Labels& required) {
    const int count = allocation.node_count();
    std::vector<char> is_required(count, 0);
    for (const int node : required) {
        is_required[node] = 1;
    }
    int smallest = INT32_MAX;
    for (int node = 0; node < count; ++node) {
        smallest = std::min(smallest, allocation.slots_on(node));
    }
    if (allocation.slot_count() - slots < smallest) {
        return count_up(count);
    }
    Labels centres(required.begin(), required.begin() + (required.empty() ? 0 : 1));
    const int tries = std::clamp(200'000 / count, 2, std::min(std::max(count, 2), 64));
    for (int i = 0; i < tries; ++i) {
        // The golden ratio spreads them without falling into step with any axis.
        centres.push_back(tries == count ? i
                                         : static_cast<int>(std::fmod(0.5 + i * 0.6180339887, 1.0) * count));
    }
    std::pair<double, Labels> best{INFINITY, {}};
    for (const int centre : centres) {
        best = std::min(best, std::visit(
                                  [&](const auto& concrete) {
                                      return ball(allocation, concrete, centre, slots, is_required);
                                  },
                                  metric));
    }
    std::sort(best.second.begin(), best.second.end());
    return best.second;
}
} // namespace topomgr
