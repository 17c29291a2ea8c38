#pragma once
#include "mappers/base/instance.hpp"

#include <algorithm>
#include <numeric>

namespace topomgr {
/// Capacity as a penalty: an augmented Lagrangian, in units of the mean vertex. A site pays
/// stiffness x max(0, pressure)^2, where pressure is its excess plus a price that rises for as long as it has
/// any.
class Pressures {
public:
    /// `typical_rise` is what an uphill move costs in edges.
    Pressures(const Instance& instance, const Labels& site_of, float typical_rise, double sweeps)
        : stiffness_(0.1F * typical_rise), softest_(0.1F * stiffness_),
          price_rate_(static_cast<float>(0.7 / std::sqrt(sweeps))),
          step_(static_cast<float>(1 + std::min(0.2, 10 / sweeps))),
          tolerated_(
              static_cast<float>(0.4 * instance.sites.count * std::pow(instance.vertices_per_site(), 0.3))) {
        const Graph& graph = instance.graph;
        const double unit = std::max(1e-9, static_cast<double>(graph.total_load()) / graph.size());
        const auto in_units = [&](Load load) { return static_cast<float>(static_cast<double>(load) / unit); };
        std::transform(graph.loads.begin(), graph.loads.end(), std::back_inserter(sizes_), in_units);

        // Where no room is to spare, a starting price makes a site resist emptying as well as filling.
        const Load spare =
            std::accumulate(instance.capacities.begin(), instance.capacities.end(), -graph.total_load());
        prices_.assign(instance.sites.count, in_units(spare) < 0.5 * instance.sites.count ? 2 : 0);
        pressures_ = prices_;
        const std::vector<Load> held = site_loads(instance, site_of);
        for (int site = 0; site < instance.sites.count; ++site) {
            pressures_[site] += in_units(held[site] - instance.capacities[site]);
        }
    }

    [[nodiscard]] float change(int vertex, int from, int to) const {
        const float size = sizes_[vertex];
        return stiffness_ * (penalty(pressures_[to] + size) - penalty(pressures_[to]) +
                             penalty(pressures_[from] - size) - penalty(pressures_[from]));
    }

    void moved(int vertex, int from, int to) {
        pressures_[to] += sizes_[vertex];
        pressures_[from] -= sizes_[vertex];
    }

    /// Call after each sweep. The stiffness steers the total excess towards a goal that shrinks as `progress`
    /// goes from 0 to 1.
    void adapt(float progress) {
        float overflow = 0;
        for (std::size_t site = 0; site < prices_.size(); ++site) {
            overflow += std::max(0.0F, pressures_[site] - prices_[site]);
        }
        const float goal = tolerated_ * (1 - 0.9F * progress * progress);
        const float stiffer = overflow > goal ? stiffness_ * step_ : std::max(stiffness_ / step_, softest_);
        for (std::size_t site = 0; site < prices_.size(); ++site) {
            const float excess = pressures_[site] - prices_[site];
            prices_[site] = std::max(0.0F, prices_[site] * (stiffness_ / stiffer) + price_rate_ * excess);
            pressures_[site] = excess + prices_[site];
        }
        stiffness_ = stiffer;
    }

private:
    static float penalty(float pressure) {
        const float positive = 0.5F * (pressure + std::abs(pressure));
        return positive * positive;
    }

    float stiffness_;
    float softest_;
    float price_rate_;
    float step_;
    float tolerated_;
    std::vector<float> sizes_;
    std::vector<float> prices_;
    std::vector<float> pressures_;
};
} // namespace topomgr
