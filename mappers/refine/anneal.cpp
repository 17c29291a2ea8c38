#include "mappers/refine/anneal.hpp"
#include "mappers/base/tune.hpp"

#include "mappers/refine/members.hpp"
#include "mappers/refine/move_costs.hpp"
#include "mappers/refine/thermostat.hpp"

#include <numeric>

namespace topomgr {
namespace {
constexpr int samples = 256;

/// Picks where a vertex might go: to the site of the heavier of two neighbours, or next to that.
class Proposer {
public:
    Proposer(const Instance& instance, const Labels& site_of, double share_nearby)
        : first_(instance.graph.first.data()), arcs_(instance.graph.arcs.data()),
          near_(instance.sites.near.data()), site_of_(site_of.data()),
          nearby_(static_cast<unsigned>(share_nearby * 32)) {}

    /// Reads bits 8 to 39. The vertex must have a neighbour.
    [[nodiscard]] int operator()(int vertex, std::uint64_t bits) const {
        const std::uint64_t degree = first_[vertex + 1] - first_[vertex];
        const Arc* one = arcs_ + first_[vertex] + ((((bits >> 16) & 0xfff) * degree) >> 12);
        const Arc* two = arcs_ + first_[vertex] + ((((bits >> 28) & 0xfff) * degree) >> 12);
        const int site = site_of_[(one + ((two - one) & -std::ptrdiff_t{two->weight > one->weight}))->to];
        const int beside = near_[site][(bits >> 8) % Sites::near_count];
        return site ^ ((site ^ beside) & -int{((bits >> 11) & 31) < nearby_});
    }

    /// Calls judge(vertex, from, to, bits) for each vertex whose proposal is to leave its site. Proposals are
    /// drawn a batch at a time, without branches, so that their memory accesses overlap.
    template <class Judge>
    void sweep(const Labels& vertices, Random& random, Judge judge) const {
        struct Draw {
            std::int32_t vertex;
            std::int32_t to;
            std::uint64_t bits;
        };
        constexpr std::size_t batch = 64;
        std::array<Draw, batch> draws;
        for (std::size_t begin = 0; begin < vertices.size(); begin += batch) {
            std::size_t count = 0;
            for (const int vertex :
                 std::span(vertices).subspan(begin, std::min(batch, vertices.size() - begin))) {
                const std::uint64_t bits = random.next();
                draws[count] = {vertex, (*this)(vertex, bits), bits};
                count += draws[count].to != site_of_[vertex] ? 1 : 0;
            }
            for (const Draw& draw : std::span(draws).first(count)) {
                if (const int from = site_of_[draw.vertex]; from != draw.to) {
                    judge(draw.vertex, from, draw.to, draw.bits);
                }
            }
        }
    }

private:
    const std::int32_t* first_;
    const Arc* arcs_;
    const std::array<std::int32_t, Sites::near_count>* near_;
    const std::int32_t* site_of_;
    unsigned nearby_;
};

/// The vertices worth a proposal: not pinned, with a neighbour, and if `on_border` one at another site.
void find_movable(const Graph& graph, const Labels& site_of, bool on_border, Labels& movable) {
    movable.clear();
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
        int elsewhere = on_border ? 0 : static_cast<int>(graph[vertex].size());
        for (const Arc& arc : on_border ? graph[vertex] : std::span<const Arc>{}) {
            elsewhere |= site_of[arc.to] ^ site_of[vertex];
        }
        if (elsewhere != 0 && !graph.is_pinned(vertex)) {
            movable.push_back(vertex);
        }
    }
}

float weight_between(const Graph& graph, int a, int b) {
    float weight = 0;
    for (const Arc& arc : graph[a]) {
        weight = arc.to == b ? arc.weight : weight;
    }
    return weight;
}

/// Calls work(costs) with cached costs where the run is long and the graph dense enough to repay them.
template <class Work>
void with_move_costs(const Instance& instance, const Labels& site_of, double sweeps, double degree_per_block,
                     Work work) {
    const Graph& graph = instance.graph;
    const double degree = static_cast<double>(graph.arcs.size()) / graph.size();
    const double affordable =
        std::min({degree / degree_per_block, sweeps / 2, 262'144.0 / graph.size(), 64.0});
    if (affordable >= 1) {
        if (const Factors factors(instance.sites, static_cast<int>(affordable)); factors.width > 0) {
            run_vectorised([&] {
                CachedCosts costs(graph, factors, site_of);
                work(costs);
            });
            return;
        }
    }
    with_walked_costs(instance, site_of, work);
}

/// With many vertices to a site, a neighbour's site is the only promising place.
double share_nearby(const Instance& instance) {
    const double per_site = static_cast<double>(instance.graph.size()) / instance.sites.count;
    return std::min(TUNE(A_NEARMAX, 0.75), TUNE(A_NEAR, 1.5) / per_site);
}

template <class Costs>
void run_swaps(const Instance& instance, const Cooling& cooling, Costs& costs, Labels& site_of, Random random,
               Runner& runner) {
    const Graph& graph = instance.graph;
    const Proposer propose(instance, site_of, share_nearby(instance));
    Members members(graph, instance.sites.count, site_of);
    Labels movable;
    find_movable(graph, site_of, graph.size() > 8 * instance.sites.count, movable);
    const auto change = [&](int vertex, int from, int to) {
        return costs.change(vertex, from, to) + graph.anchor_change(vertex, from, to);
    };
    const auto room = [&](int site) {
        return std::max<Load>(instance.capacities[site] - members.held(site), 0);
    };
    // Each vertex's change assumes that the other stays, which takes their own edge for shortened.
    const auto shared_edge = [&](int a, int b) {
        const float weight = weight_between(graph, a, b);
        return weight == 0 ? 0 : 2 * weight * instance.sites.distance(site_of[a], site_of[b]);
    };

    std::vector<float> rises;
    for (int sample = 0;
         sample < 4 * samples && rises.size() < samples && !movable.empty() && cooling.heat > 0; ++sample) {
        const int vertex = movable[random.below(movable.size())];
        const int from = site_of[vertex];
        const int to = propose(vertex, random.next());
        if (to != from && !members[to].empty()) {
            const int other = members[to][random.below(members[to].size())];
            const float rise =
                costs.change(vertex, from, to) + costs.change(other, to, from) + shared_edge(vertex, other);
            if (rise > 0) {
                rises.push_back(rise);
            }
        }
    }

    for (Thermostat thermostat(cooling, rises, movable.size(), runner); thermostat.next_sweep();) {
        propose.sweep(movable, random, [&](int vertex, int from, int to, std::uint64_t bits) {
            const float allowance = thermostat.allowance(bits) - change(vertex, from, to);
            if (allowance >= 0 && graph.loads[vertex] <= room(to)) {
                members.move(vertex, to);
                costs.moved(vertex, from, to);
                return;
            }
            const Labels& others = members[to];
            if (others.empty()) {
                return;
            }
            const int other = others[((bits >> 40) * others.size()) >> 24];
            const float left = graph.is_hub(other) ? -1 : allowance - change(other, to, from);
            if (left >= 0) {
                const Load inflow = graph.loads[vertex] - graph.loads[other];
                if (inflow <= room(to) && -inflow <= room(from) && left >= shared_edge(vertex, other)) {
                    members.swap(vertex, other);
                    costs.moved(vertex, from, to);
                    costs.moved(other, to, from);
                }
            }
        });
    }
}

template <class Costs>
void run_moves(const Instance& instance, Cooling cooling, Costs& costs, Labels& site_of, Random random,
               Runner& runner) {
    const Graph& graph = instance.graph;
    const Proposer propose(instance, site_of, TUNE(M_NEAR, 1) * share_nearby(instance));
    Labels movable;
    find_movable(graph, site_of, true, movable);

    std::vector<float> rises;
    for (int sample = 0; sample < 8 * samples && rises.size() < samples && !movable.empty(); ++sample) {
        const int vertex = movable[random.below(movable.size())];
        const int to = propose(vertex, random.next());
        if (const float rise = to == site_of[vertex] ? 0 : costs.change(vertex, site_of[vertex], to);
            rise > 0) {
            rises.push_back(rise);
        }
    }
    if (rises.empty()) {
        return;
    }

    // An augmented Lagrangian, in units of the mean vertex: a site pays stiffness x max(0, pressure)^2, where
    // pressure is its excess plus a price that rises for as long as it has any.
    const double unit = std::max(1e-9, static_cast<double>(graph.total_load()) / graph.size());
    std::vector<float> sizes(graph.size());
    std::transform(graph.loads.begin(), graph.loads.end(), sizes.begin(),
                   [&](Load load) { return static_cast<float>(static_cast<double>(load) / unit); });
    const std::vector<Load> held = site_loads(instance, site_of);
    const Load spare =
        std::accumulate(instance.capacities.begin(), instance.capacities.end(), -graph.total_load());
    const bool tight = static_cast<double>(spare) / unit < 0.5 * instance.sites.count;
    std::vector<float> prices(instance.sites.count, tight ? float(TUNE(M_PRICE, 2)) : 0);
    std::vector<float> pressures(instance.sites.count);
    for (int site = 0; site < instance.sites.count; ++site) {
        pressures[site] =
            static_cast<float>(static_cast<double>(held[site] - instance.capacities[site]) / unit) +
            prices[site];
    }
    const auto penalty = [](float pressure) {
        const float excess = 0.5F * (pressure + std::abs(pressure));
        return excess * excess;
    };

    // Sweeps are cheap where few vertices are on a border, so make more of them.
    cooling.sweeps *=
        std::min(TUNE(M_MORE, 3),
                 std::pow(static_cast<double>(graph.size()) / static_cast<double>(movable.size()), 0.7));
    Thermostat thermostat(cooling, rises, movable.size(), runner);
    std::nth_element(rises.begin(), rises.begin() + std::ssize(rises) / 2, rises.end());
    const float base = float(TUNE(M_STIFF, 0.1)) * rises[rises.size() / 2];
    const bool mostly_inside = 4 * movable.size() < 3 * std::size_t(graph.size());
    if (!mostly_inside) {
        find_movable(graph, site_of, false, movable);
    }
    const auto rate =
        static_cast<float>(TUNE(M_RATE, 0.05) * std::pow(cooling.sweeps / 200, -TUNE(M_RPOW, 0.5)));
    float stiffness = base;
    const auto step = static_cast<float>(1 + std::min(0.2, TUNE(M_STEP, 10) / cooling.sweeps));
    const auto tolerated =
        static_cast<float>(TUNE(M_TOL, 0.4) * instance.sites.count *
                           std::pow(double(graph.size()) / instance.sites.count, TUNE(M_POW, 0.3)));
    for (int sweep = 1; thermostat.next_sweep(); ++sweep) {
        propose.sweep(movable, random, [&](int vertex, int from, int to, std::uint64_t bits) {
            const float size = sizes[vertex];
            const float crowding = penalty(pressures[to] + size) - penalty(pressures[to]) +
                                   penalty(pressures[from] - size) - penalty(pressures[from]);
            const float rise = costs.change(vertex, from, to) + graph.anchor_change(vertex, from, to);
            if (rise + stiffness * crowding <= thermostat.allowance(bits)) {
                site_of[vertex] = to;
                pressures[to] += size;
                pressures[from] -= size;
                costs.moved(vertex, from, to);
            }
        });
        float overflow = 0;
        for (int site = 0; site < instance.sites.count; ++site) {
            overflow += std::max(0.0F, pressures[site] - prices[site]);
        }
        const float late = thermostat.progress() * thermostat.progress();
        const float wanted = tolerated * (1 - float(TUNE(M_END, 0.9)) * late);
        const float stiffer =
            overflow > wanted ? stiffness * step : std::max(stiffness / step, base * float(TUNE(M_MIN, 0.1)));
        for (int site = 0; site < instance.sites.count; ++site) {
            const float excess = pressures[site] - prices[site];
            prices[site] = std::max(0.0F, prices[site] * (stiffness / stiffer) + rate * excess);
            pressures[site] = excess + prices[site];
        }
        stiffness = stiffer;
        if (mostly_inside && sweep % 12 == 0) {
            find_movable(graph, site_of, true, movable);
        }
    }
}
} // namespace

void anneal_swaps(const Instance& instance, const Cooling& cooling, Labels& site_of, Random& random,
                  Runner& runner) {
    const Random own(random.next());
    if (cooling.sweeps >= 1 && instance.sites.count > 1) {
        with_move_costs(instance, site_of, cooling.sweeps, TUNE(A_CACHE, 1),
                        [&](auto& costs) { run_swaps(instance, cooling, costs, site_of, own, runner); });
    }
}

void anneal_moves(const Instance& instance, const Cooling& cooling, Labels& site_of, Random& random,
                  Runner& runner) {
    const Random own(random.next());
    if (cooling.sweeps >= 1 && instance.sites.count > 1) {
        with_move_costs(instance, site_of, cooling.sweeps, TUNE(M_CACHE, 3),
                        [&](auto& costs) { run_moves(instance, cooling, costs, site_of, own, runner); });
    }
}
} // namespace topomgr
