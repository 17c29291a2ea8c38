#include "mappers/congestion/relieve.hpp"

#include "mappers/base/coarsener.hpp"
#include "mappers/base/members.hpp"
#include "mappers/congestion/link_loads.hpp"
#include "mappers/refine/thermostat.hpp"
#include "topomgr/model/slot_capacity.hpp"
#include "topomgr/support/buckets.hpp"

#include <algorithm>
#include <numeric>

namespace topomgr {
namespace {
/// Things to move, and the seats that they can take: tasks and slots, or nodes' contents and nodes.
struct Seating {
    /// Arcs weigh what the vertex sends; `received` has the same arcs with what comes back.
    Graph sent;
    Graph received;
    Labels node_of_seat;
    std::vector<Load> capacities;
    Labels seat_of;
};

class Reliever {
public:
    Reliever(const Room& room, const TimeModel& model, Seating& seating, Random& random)
        : room_(room), seating_(seating), graph_(seating.sent), random_(random), loads_(room, model),
          members_(graph_, static_cast<int>(seating.node_of_seat.size()), seating.seat_of),
          seats_at_(sites_of_seats(), room.sites.count) {
        node_of_ = gather(seating.node_of_seat, seating.seat_of);
        for (int vertex = 0; vertex < graph_.size(); ++vertex) {
            for (const Arc& arc : graph_[vertex]) {
                loads_.add_flow(node_of_[vertex], node_of_[arc.to], arc.weight);
            }
            loads_.commit();
        }
    }

    /// Leaves the seating at the least congested state seen.
    void run(const Cooling& cooling, Runner& runner) {
        float best = find_hot();
        Labels best_seats = seating_.seat_of;
        std::vector<float> rises;
        for (int sample = 0; sample < 256 && !hot_.empty(); ++sample) {
            if (const float rise = attempt(-INFINITY); rise > 0) {
                rises.push_back(rise);
            }
        }
        const int proposals = std::max(graph_.size(), 64);
        for (Thermostat thermostat(cooling, rises, 16 * std::size_t(proposals), runner);
             !hot_.empty() && thermostat.next_sweep();) {
            for (int proposal = 0; proposal < proposals; ++proposal) {
                attempt(thermostat.allowance(random_.next()));
            }
            if (const float worst = find_hot(); worst < best * (1 - 1e-5F)) {
                best = worst;
                best_seats = seating_.seat_of;
            }
        }
        seating_.seat_of = std::move(best_seats);
    }

private:
    [[nodiscard]] Labels sites_of_seats() const { return gather(room_.site_of_node, seating_.node_of_seat); }
    [[nodiscard]] bool stays(int vertex) const { return graph_.is_pinned(vertex) || graph_.is_hub(vertex); }
    [[nodiscard]] int site_of(int vertex) const { return room_.site_of_node[node_of_[vertex]]; }

    /// Lists the vertices whose traffic crosses a link near the worst, and returns the worst.
    float find_hot() {
        const float worst = loads_.survey();
        hot_.clear();
        for (int vertex = 0; vertex < graph_.size() && worst > 0; ++vertex) {
            for (const Arc& arc : graph_[vertex]) {
                if (arc.weight > 0 &&
                    loads_.worst_on_route(node_of_[vertex], node_of_[arc.to]) > 0.85 * worst) {
                    hot_.push_back(vertex);
                    hot_.push_back(arc.to);
                }
            }
        }
        return worst;
    }

    /// The rise in the vertex's hop-bytes, over its bytes.
    [[nodiscard]] float stretch(int vertex, int to) const {
        const int from = site_of(vertex);
        float rise = 0;
        float bytes = 1e-9F;
        for (int arc = graph_.first[vertex]; arc < graph_.first[vertex + 1]; ++arc) {
            const int site = site_of(graph_.arcs[arc].to);
            const float weight = graph_.arcs[arc].weight + seating_.received.arcs[arc].weight;
            rise += weight * (room_.sites.distance(to, site) - room_.sites.distance(from, site));
            bytes += weight;
        }
        return rise / bytes;
    }

    void reroute(int vertex, int node) {
        const int old_node = std::exchange(node_of_[vertex], node);
        for (int arc = graph_.first[vertex]; arc < graph_.first[vertex + 1]; ++arc) {
            const int other = node_of_[graph_.arcs[arc].to];
            const float out = graph_.arcs[arc].weight;
            const float in = seating_.received.arcs[arc].weight;
            loads_.add_flow(old_node, other, -out);
            loads_.add_flow(other, old_node, -in);
            loads_.add_flow(node, other, out);
            loads_.add_flow(other, node, in);
        }
    }

    /// Proposes a move or a swap, and makes it if it strains the links by at most `allowance` more. Returns
    /// that rise, or 0 if the proposal was not worth routing.
    float attempt(float allowance) {
        const int vertex =
            random_.below(100) < 60 ? hot_[random_.below(hot_.size())] : random_.below(graph_.size());
        if (graph_[vertex].empty() || stays(vertex)) {
            return 0;
        }
        int site =
            site_of(random_.below(4) == 0 ? vertex : graph_[vertex][random_.below(graph_[vertex].size())].to);
        if (random_.below(members_per_site() + 1) < 2) {
            site = room_.sites.near[site][random_.below(Sites::near_count)];
        }
        const int from = seating_.seat_of[vertex];
        const int to = seats_at_[site][random_.below(seats_at_[site].size())];
        const int old_node = node_of_[vertex];
        const int new_node = seating_.node_of_seat[to];
        const auto room = [&](int seat) { return seating_.capacities[seat] - members_.held(seat); };
        const int other = graph_.loads[vertex] <= room(to) || members_[to].empty()
                              ? -1
                              : members_[to][random_.below(members_[to].size())];
        const Load inflow = graph_.loads[vertex] - (other < 0 ? 0 : graph_.loads[other]);
        if (old_node == new_node || inflow > room(to) || -inflow > room(from) ||
            (other >= 0 && stays(other))) {
            return 0;
        }
        if (room_.sites.kind == Sites::Kind::grid &&
            (site == site_of(vertex) ||
             stretch(vertex, site) + (other < 0 ? 0 : stretch(other, site_of(vertex))) > 2)) {
            return 0;
        }
        reroute(vertex, new_node);
        if (other >= 0) {
            reroute(other, old_node);
        }
        const float rise = loads_.rise();
        if (rise <= allowance) {
            loads_.commit();
            other < 0 ? members_.move(vertex, to) : members_.swap(vertex, other);
        } else {
            loads_.discard();
            node_of_[vertex] = old_node;
            node_of_[other < 0 ? vertex : other] = other < 0 ? old_node : new_node;
        }
        return rise;
    }

    [[nodiscard]] int members_per_site() const { return 1 + graph_.size() / room_.sites.count; }

    const Room& room_;
    Seating& seating_;
    const Graph& graph_;
    Random& random_;
    LinkLoads loads_;
    Members members_;
    Buckets seats_at_;
    Labels node_of_;
    Labels hot_;
};

Seating seat_tasks(const Problem& problem, const Labels& slots, const Labels& slot_of) {
    const TaskGraph& tasks = problem.tasks;
    Seating seating{
        problem.graph, problem.graph, {}, std::vector<Load>(slots.size(), problem.room.slot_capacity), {}};
    for (std::size_t arc = 0; arc < tasks.sent().size() && tasks.is_directed(); ++arc) {
        seating.sent.arcs[arc].weight = static_cast<float>(tasks.sent()[arc]);
        seating.received.arcs[arc].weight =
            static_cast<float>(tasks.adjacency().weights[arc] - tasks.sent()[arc]);
    }
    Labels seat_of_slot(problem.room.allocation.slot_count());
    for (const int slot : slots) {
        seat_of_slot[slot] = static_cast<std::int32_t>(seating.node_of_seat.size());
        seating.node_of_seat.push_back(problem.room.allocation.node_of(slot));
    }
    seating.seat_of = gather(seat_of_slot, slot_of);
    return seating;
}

/// Each task keeps its place, on the node that its own node's contents move to.
void swap_nodes(const Room& room, const TimeModel& model, Seating& tasks, const Cooling& cooling,
                Random& random, Runner& runner) {
    const int count = static_cast<int>(room.nodes.size());
    Seating nodes{{}, {}, room.nodes, {room.places.begin(), room.places.end()}, count_up(count)};
    Labels first_seat(count);
    std::exclusive_scan(room.places.begin(), room.places.end(), first_seat.begin(), 0);
    Labels group_of;
    for (const int seat : tasks.seat_of) {
        group_of.push_back(
            static_cast<std::int32_t>(std::upper_bound(first_seat.begin(), first_seat.end(), seat) -
                                      first_seat.begin()) -
            1);
    }
    Coarsener coarsener;
    coarsener.contract(tasks.sent, group_of, count, nodes.sent);
    coarsener.contract(tasks.received, group_of, count, nodes.received);
    nodes.sent.loads = nodes.capacities;
    Reliever(room, model, nodes, random).run(cooling, runner);
    for (std::size_t task = 0; task < group_of.size(); ++task) {
        tasks.seat_of[task] += first_seat[nodes.seat_of[group_of[task]]] - first_seat[group_of[task]];
    }
}
} // namespace

void relieve_congestion(const Problem& problem, const TimeModel& model, Effort effort, Labels& slot_of,
                        Random& random, Runner& runner) {
    const Room& room = problem.room;
    const Labels slots = room.slots();
    Seating tasks = seat_tasks(problem, slots, slot_of);

    const double arcs = static_cast<double>(problem.graph.arcs.size()) + 1;
    const double sweeps = (effort == Effort::fast     ? 8
                           : effort == Effort::normal ? 80
                                                      : 800) *
                          std::min(4.0, std::pow(arcs / 30'000, -0.6)) /
                          std::sqrt(std::max(1.0, arcs / problem.graph.size() / 32));
    const double per_node =
        static_cast<double>(problem.graph.size()) / static_cast<double>(room.nodes.size());
    if (per_node >= 3) {
        swap_nodes(room, model, tasks, {sweeps * 0.3 * std::min(per_node, 16.0), 0.18, 0.05}, random, runner);
    }
    Reliever(room, model, tasks, random).run({sweeps, 0.1, 0.05}, runner);
    slot_of = gather(slots, tasks.seat_of);
}
} // namespace topomgr
