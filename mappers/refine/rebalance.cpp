#include "mappers/refine/rebalance.hpp"

#include "mappers/base/gain_heap.hpp"
#include "mappers/base/members.hpp"
#include "mappers/refine/move_costs.hpp"

#include <numeric>

namespace topomgr {
namespace {
/// Works in rounds. Each finds every site's cheapest way to one with room, where a step costs what the
/// cheapest vertex to take it adds, and then sends each excess along its way.
template <class Costs>
class Drainage {
public:
    Drainage(const Instance& instance, Costs& costs, Labels& site_of)
        : instance_(instance), graph_(instance.graph), sites_(instance.sites.count), costs_(costs),
          site_of_(site_of), members_(graph_, sites_, site_of), inlets_(sites_), is_stale_(sites_, 1),
          index_of_(sites_, -1) {
        double total = 0;
        for (const Arc& arc : graph_.arcs) {
            total += arc.weight;
        }
        step_cost_ = static_cast<float>(0.3 * (total + 1) / (static_cast<double>(graph_.arcs.size()) + 1));
        leavers_.reset(graph_.size());
        const double degree = 1 + static_cast<double>(graph_.arcs.size()) / graph_.size();
        most_offers_ = static_cast<int>(std::clamp(400 / degree, 1.0, 12.0));
        most_inlets_ = degree > 64 ? 32 : sites_;
    }

    void run() {
        Load least = std::numeric_limits<Load>::max();
        int rounds = 0;
        for (int stalls = 0; stalls < 3 && rounds < most_rounds; ++rounds) {
            const Load excess = total_excess();
            if (excess == 0) {
                break;
            }
            // Where few edges lead anywhere, as in a star, round after round would drain only a trickle.
            const Load trickle = rounds > first_detours ? least / 12 : 0;
            stalls += excess < least - trickle ? 0 : 1;
            least = std::min(least, excess);
            for (const int source : find_ways()) {
                // Detours are blind to cost, so they wait until the cheapest ways are used up.
                drain(source, rounds >= first_detours);
            }
        }
        for (int site = 0; site < sites_; ++site) {
            while (room(site) < 0 && jump(site)) {
            }
        }
    }

private:
    static constexpr int most_rounds = 60;
    static constexpr int first_detours = 6;

    struct Inlet {
        std::int32_t from;
        float rise;
        int offers;
    };
    struct Way {
        float cost = INFINITY;
        int next = -1;
        /// The site with room where it ends.
        int end = -1;
    };
    struct Exit {
        std::int32_t to;
        std::int32_t vertex;
        float rise;
    };

    [[nodiscard]] Load room(int site) const { return instance_.capacities[site] - members_.held(site); }
    [[nodiscard]] bool can_move(int vertex) const {
        return graph_.loads[vertex] > 0 && !graph_.is_pinned(vertex);
    }
    [[nodiscard]] bool can_flow(int vertex) const { return can_move(vertex) && !graph_.is_hub(vertex); }
    [[nodiscard]] float rise(int vertex, int to) const {
        return costs_.change(vertex, site_of_[vertex], to) +
               graph_.anchor_change(vertex, site_of_[vertex], to);
    }
    [[nodiscard]] Load total_excess() const {
        Load excess = 0;
        for (int site = 0; site < sites_; ++site) {
            excess += std::max<Load>(-room(site), 0);
        }
        return excess;
    }

    /// The cheapest move into a site from each that borders on it or is near. Found when first needed, and
    /// again after the site changes.
    const std::vector<Inlet>& inlets(int site) {
        std::vector<Inlet>& list = inlets_[site];
        if (std::exchange(is_stale_[site], 0) == 0) {
            return list;
        }
        list.clear();
        // The resident that the vertex is drawn to may be the next to leave, so in a small site that draw is
        // void.
        const float void_share =
            members_[site].size() <= 2 && room(site) <= 0 ? 1.0F / float(members_[site].size()) : 0;
        const auto offer = [&](int vertex, float draw) {
            const int from = site_of_[vertex];
            if (from == site || !can_flow(vertex)) {
                return;
            }
            if (index_of_[from] < 0 && list.size() >= most_inlets_ && draw > 0) {
                return;
            }
            if (index_of_[from] < 0) {
                index_of_[from] = static_cast<std::int32_t>(list.size());
                list.push_back({from, INFINITY, 0});
            }
            if (++list[index_of_[from]].offers > most_offers_) {
                return;
            }
            const float correction =
                void_share > 0 ? void_share * draw * instance_.sites.distance(from, site) : 0;
            list[index_of_[from]].rise =
                std::min(list[index_of_[from]].rise, rise(vertex, site) + correction);
        };
        for (const int resident : members_[site]) {
            // Each site starts at another arc, so that where the inlets are cut short they differ.
            const std::span<const Arc> arcs = graph_[resident];
            const std::size_t start = arcs.size() * site / sites_;
            for (const auto part : {arcs.subspan(start), arcs.first(start)}) {
                for (const Arc& arc : part) {
                    offer(arc.to, arc.weight);
                }
            }
        }
        for (const int near : instance_.sites.near[site]) {
            if (index_of_[near] < 0 && !members_[near].empty()) {
                const int vertex = members_[near].front();
                float draw = 0;
                for (const Arc& arc : can_flow(vertex) ? graph_[vertex] : std::span<const Arc>{}) {
                    draw += site_of_[arc.to] == site ? arc.weight : 0;
                }
                offer(vertex, draw);
            }
        }
        for (const Inlet& inlet : list) {
            index_of_[inlet.from] = -1;
        }
        return list;
    }

    /// Dijkstra's search backwards from every site with room. Returns the overfull sites reached, nearest
    /// first.
    Labels find_ways() {
        ways_.assign(sites_, {});
        GainHeap nearest;
        nearest.reset(sites_);
        std::size_t overfull = 0;
        for (int site = 0; site < sites_; ++site) {
            overfull += room(site) < 0 ? 1 : 0;
            if (room(site) > 0) {
                ways_[site] = {0, -1, site};
                nearest.set(site, 0);
            }
        }
        Labels sources;
        while (!nearest.empty()) {
            const int site = nearest.top();
            nearest.pop();
            if (room(site) < 0 && (sources.push_back(site), sources.size() == overfull)) {
                break;
            }
            for (const Inlet& inlet : inlets(site)) {
                const float cost = ways_[site].cost + std::max(inlet.rise, 0.0F) + step_cost_;
                if (cost < ways_[inlet.from].cost) {
                    ways_[inlet.from] = {cost, site, ways_[site].end};
                    nearest.set(inlet.from, -cost);
                }
            }
        }
        return sources;
    }

    /// The sites from `start` to the first with room in a short breadth-first search; empty if it finds none.
    Labels detour_from(int start) {
        constexpr std::size_t widest = 48;
        std::vector<std::pair<int, int>> reached{{start, -1}};
        index_of_[start] = 0;
        int head = 0;
        for (; head < std::ssize(reached) && room(reached[head].first) <= 0; ++head) {
            for (const int near : instance_.sites.near[reached[head].first]) {
                if (reached.size() < widest && std::exchange(index_of_[near], 0) < 0) {
                    reached.emplace_back(near, head);
                }
            }
        }
        for (const auto& entry : reached) {
            index_of_[entry.first] = -1;
        }
        Labels path;
        for (int at = head < std::ssize(reached) ? head : -1; at >= 0; at = reached[at].second) {
            path.insert(path.begin(), reached[at].first);
        }
        return path;
    }

    /// Many ways lead to one end, so once that is full they go on to room nearby.
    void drain(int source, bool may_detour) {
        while (room(source) < 0) {
            const int end = ways_[source].end;
            const Labels rest = room(end) > 0 || may_detour ? detour_from(end) : Labels{};
            if (rest.empty()) {
                return;
            }
            Labels path;
            for (int site = source; site != end; site = ways_[site].next) {
                path.push_back(site);
            }
            path.insert(path.end(), rest.begin(), rest.end());
            const Load before = room(source);
            Load amount = std::min(-before, room(path.back()));
            for (std::size_t step = 1; step < path.size() && amount > 0; ++step) {
                const Load moved = pass_on(path[step - 1], path[step], amount);
                amount = std::min(moved, -room(path[step]));
            }
            if (room(source) <= before || amount > 0) {
                return;
            }
        }
    }

    /// Moves about `amount` of load, cheapest vertex first, and returns how much.
    Load pass_on(int from, int to, Load amount) {
        Load moved = 0;
        const auto rate = [&](int vertex) {
            // One that overshoots is the last resort.
            const bool too_heavy = graph_.loads[vertex] > amount - moved;
            leavers_.set(vertex, too_heavy ? -1e30F * static_cast<float>(
                                                          std::bit_width(std::uint64_t(graph_.loads[vertex])))
                                           : -rise(vertex, to) / static_cast<float>(graph_.loads[vertex]));
        };
        for (const int vertex : members_[from]) {
            if (can_flow(vertex)) {
                rate(vertex);
            }
        }
        while (moved < amount && !leavers_.empty()) {
            const int vertex = leavers_.top();
            if (graph_.loads[vertex] > amount - moved && leavers_.top_key() > -1e29F) {
                rate(vertex);
                continue;
            }
            leavers_.pop();
            move(vertex, to);
            moved += graph_.loads[vertex];
            for (const Arc& arc : moved < amount ? graph_[vertex] : std::span<const Arc>{}) {
                if (site_of_[arc.to] == from && can_flow(arc.to)) {
                    rate(arc.to);
                }
            }
        }
        leavers_.clear();
        return moved;
    }

    void move(int vertex, int to) {
        is_stale_[site_of_[vertex]] = is_stale_[to] = 1;
        members_.move(vertex, to);
    }

    /// Without a way, one vertex goes straight to one of the next few sites that have room for it.
    bool jump(int source) {
        Load lightest = std::numeric_limits<Load>::max();
        for (const int vertex : members_[source]) {
            lightest = can_move(vertex) ? std::min(lightest, graph_.loads[vertex]) : lightest;
        }
        Exit best{-1, -1, INFINITY};
        for (int step = 0, tried = 0; step < sites_ && tried < 4; ++step) {
            const int to = (first_with_room_ + step) % sites_;
            if (room(to) < lightest) {
                continue;
            }
            ++tried;
            for (const int vertex : members_[source]) {
                if (can_move(vertex) && graph_.loads[vertex] <= room(to) && rise(vertex, to) < best.rise) {
                    best = {to, vertex, rise(vertex, to)};
                }
            }
        }
        if (best.to >= 0) {
            move(best.vertex, best.to);
        }
        while (first_with_room_ + 1 < sites_ && room(first_with_room_) <= 0) {
            ++first_with_room_;
        }
        return best.to >= 0;
    }

    const Instance& instance_;
    const Graph& graph_;
    int sites_;
    Costs& costs_;
    Labels& site_of_;
    Members members_;
    std::vector<std::vector<Inlet>> inlets_;
    std::vector<char> is_stale_;
    Labels index_of_;
    std::vector<Way> ways_;
    GainHeap leavers_;
    int first_with_room_ = 0;
    float step_cost_ = 0;
    /// So many vertices on a border are priced to tell what crossing it costs, on so many borders of a site.
    int most_offers_ = 0;
    std::size_t most_inlets_ = 0;
};
} // namespace

void rebalance(const Instance& instance, Labels& site_of) {
    const std::vector<Load> held = site_loads(instance, site_of);
    if (!std::equal(held.begin(), held.end(), instance.capacities.begin(), std::less_equal<>{})) {
        with_walked_costs(instance, site_of, [&](auto& costs) { Drainage(instance, costs, site_of).run(); });
    }
}
} // namespace topomgr
