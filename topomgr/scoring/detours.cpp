#include "topomgr/scoring/detours.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

namespace topomgr {
namespace {
/// The loads among a clique's routers when no link keeps more of its own traffic than a given time's worth.
class CliqueLoads {
public:
    CliqueLoads(ResourceGraph& graph, const Clique& clique, std::vector<double>& loads) : size_(clique.size) {
        for (int from = 0; from < size_; ++from) {
            for (int to = 0; to < size_; ++to) {
                if (from != to) {
                    const ResourceId id = graph.link(clique.link(from, to));
                    loads.resize(graph.size());
                    links_.push_back({id, from, to, graph[id].bandwidth, loads[id], loads[id]});
                }
            }
        }
    }

    /// Returns the time of the busiest link.
    double divert_above(double seconds) {
        std::vector<double> leaving(size_);
        std::vector<double> arriving(size_);
        for (const Cable& link : links_) {
            leaving[link.from] += link.excess(seconds);
            arriving[link.to] += link.excess(seconds);
        }
        double busiest = 0;
        for (Cable& link : links_) {
            const double own = link.excess(seconds);
            link.carried =
                link.direct - own + (leaving[link.from] + arriving[link.to] - 2 * own) / (size_ - 2);
            busiest = std::max(busiest, link.carried / link.bandwidth);
        }
        return busiest;
    }

    /// Diverts as little as gives the least time, or `floor` if that can be reached.
    void settle(double floor, std::vector<double>& loads, std::vector<Widening>& widenings) {
        constexpr int narrowings = 24;
        const double golden = (std::sqrt(5.0) - 1) / 2;
        const auto time_at = [&](double level) { return std::max(divert_above(std::exp(level)), floor); };
        const double direct = divert_above(unlimited);
        // No link can shed more than all but one part in `size`.
        double low = std::log(direct / size_ / 2);
        double high = std::log(direct);
        double lower = time_at(high - golden * (high - low));
        double upper = time_at(low + golden * (high - low));
        for (int step = 0; step < narrowings; ++step) {
            if (lower < upper) {
                high = low + golden * (high - low);
                upper = std::exchange(lower, time_at(high - golden * (high - low)));
            } else {
                low = high - golden * (high - low);
                lower = std::exchange(upper, time_at(low + golden * (high - low)));
            }
        }
        const double kept = std::exp(low);
        const double busiest = divert_above(kept);
        for (const Cable& link : busiest < direct ? std::span(links_) : std::span<Cable>()) {
            loads[link.id] = link.carried;
            if (link.excess(kept) > 0) {
                widenings.push_back({link.id, std::max(link.bandwidth, link.direct / busiest)});
            }
        }
    }

private:
    struct Cable {
        ResourceId id;
        int from;
        int to;
        double bandwidth;
        double direct;
        double carried;

        [[nodiscard]] double excess(double seconds) const {
            return std::max(direct - seconds * bandwidth, 0.0);
        }
    };

    int size_;
    std::vector<Cable> links_;
};
} // namespace

std::vector<Widening> take_detours(ResourceGraph& graph, double least_seconds, std::vector<double>& loads) {
    double floor = least_seconds;
    std::map<LinkId, std::pair<Clique, double>> busiest_in;
    for (ResourceId id = 0; id < std::ssize(loads); ++id) {
        const Resource& resource = graph[id];
        if (const double busy = loads[id] / resource.bandwidth; busy > floor) {
            const auto clique = resource.kind == Resource::Kind::link
                                    ? graph.network().clique_of(LinkId{resource.index})
                                    : std::nullopt;
            if (clique && clique->size > 2) {
                double& worst = busiest_in.try_emplace(clique->origin, *clique, 0).first->second.second;
                worst = std::max(worst, busy);
            } else {
                floor = busy;
            }
        }
    }
    std::vector<Widening> widenings;
    for (const auto& [origin, entry] : busiest_in) {
        if (entry.second > floor) {
            CliqueLoads(graph, entry.first, loads).settle(floor, loads, widenings);
        }
    }
    return widenings;
}
} // namespace topomgr
