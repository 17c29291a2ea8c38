#pragma once
#include "mappers/base/instance.hpp"

#include <algorithm>
#include <numeric>

namespace topomgr {
/// Capacity as a penalty: an augmented Lagrangian, in units of the mean vertex. A site's pressure is its
/// excess plus a price that follows the excess, and it pays stiffness x the square of how far that is outside
/// [-slack, 0]. Without the lower end, remote sites would empty, and no proposal would fill them again.
class Pressures {
public:
    /// `typical_rise` is what an uphill move costs in edges.
    Pressures(const Instance& instance, const Labels& site_of, float typical_rise, double sweeps)
        : stiffness_(
              static_cast<float>(0.28 * typical_rise * std::pow(instance.vertices_per_site() / 8, -0.2))),
          softest_(0.01F * typical_rise), stiffest_(10 * typical_rise),
          price_rate_(static_cast<float>(0.6 / std::sqrt(sweeps))),
          step_(static_cast<float>(1 + std::min(0.2, 10 / sweeps))),
          tolerated_(
              static_cast<float>(0.25 * instance.sites.count * std::pow(instance.vertices_per_site(), 0.3))),
          prices_(instance.sites.count, 0) {
        const Graph& graph = instance.graph;
        const double unit = std::max(1e-9, static_cast<double>(graph.total_load()) / graph.size());
        const auto in_units = [&](Load load) { return static_cast<float>(static_cast<double>(load) / unit); };
        std::transform(graph.loads.begin(), graph.loads.end(), std::back_inserter(sizes_), in_units);

        const Load spare =
            std::accumulate(instance.capacities.begin(), instance.capacities.end(), -graph.total_load());
        constexpr float fair_shares = 3;
        slack_ =
            in_units(std::max<Load>(spare, 0)) * std::min(1.0F, fair_shares / float(instance.sites.count));
        const std::vector<Load> held = site_loads(instance, site_of);
        for (int site = 0; site < instance.sites.count; ++site) {
            pressures_.push_back(in_units(held[site] - instance.capacities[site]));
        }
    }

    [[nodiscard]] float change(int vertex, int from, int to) const {
        // One vector holds both sites, after and before, since the scalar form compiles to branches.
        const Four both{pressures_[to], pressures_[to], pressures_[from], pressures_[from]};
        const Four outside = beyond_limits(both + sizes_[vertex] * Four{1, 0, -1, 0});
        const Four penalties = outside * outside;
        return stiffness_ * ((penalties[0] - penalties[1]) + (penalties[2] - penalties[3]));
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
        const float stiffer =
            std::clamp(overflow > goal ? stiffness_ * step_ : stiffness_ / step_, softest_, stiffest_);
        for (std::size_t site = 0; site < prices_.size(); ++site) {
            const float excess = pressures_[site] - prices_[site];
            const float price =
                prices_[site] + price_rate_ * (beyond_limits(pressures_[site]) - prices_[site]);
            prices_[site] = price * (stiffness_ / stiffer);
            pressures_[site] = excess + prices_[site];
        }
        stiffness_ = stiffer;
    }

private:
    template <class Floats>
    [[nodiscard]] Floats beyond_limits(Floats pressure) const {
        const Floats zero{};
        const Floats raised = pressure > zero - slack_ ? pressure : zero - slack_;
        return pressure - (raised < zero ? raised : zero);
    }

    float stiffness_;
    float softest_;
    float stiffest_;
    float price_rate_;
    float step_;
    float tolerated_;
    /// The room that a site may leave unused for free.
    float slack_ = 0;
    std::vector<float> sizes_;
    std::vector<float> prices_;
    std::vector<float> pressures_;
};
} // namespace topomgr
