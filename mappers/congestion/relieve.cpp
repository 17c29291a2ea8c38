#include "mappers/congestion/relieve.hpp"

#include "mappers/base/coarsener.hpp"
#include "mappers/base/members.hpp"
#include "mappers/congestion/flows.hpp"
#include "mappers/congestion/link_loads.hpp"
#include "mappers/refine/thermostat.hpp"
#include "topomgr/support/buckets.hpp"

#include <algorithm>
#include <numeric>

namespace topomgr {
namespace {
/// Things to move, and the seats that they can take: tasks and slots, or nodes' contents and nodes.
struct Seating {
    /// All phases together, in both directions.
    const Graph& graph;
    const Flows& flows;
    Labels site_of_seat;
    Labels end_of_seat;
    std::vector<Load> capacities;
    Labels seat_of;
};

class Reliever {
public:
    Reliever(const Sites& sites, LinkLoads& loads, Seating& seating, Random& random)
        : sites_(sites), seating_(seating), graph_(seating.graph), random_(random), loads_(loads),
          members_(graph_, static_cast<int>(seating.end_of_seat.size()), seating.seat_of),
          seats_at_(seating.site_of_seat, sites.count), end_of_(gather(seating.end_of_seat, seating.seat_of)),
          net_index_(std::size_t(loads.end_count()) * loads.phase_count(), -1) {}

    /// Leaves the seating at the least congested state seen.
    void run(double allowed_work, double heat, Runner& runner) {
        const double last_work = work() + allowed_work;
        if (!route_all(runner)) {
            return;
        }
        const double before_survey = work();
        float best = find_hot();
        const double survey_work = work() - before_survey;
        const std::vector<float> rises = sample_rises(work() + allowed_work * share_for_samples);
        if (rises.empty()) {
            return;
        }
        const double work_per_attempt = (work() - before_survey - survey_work) / attempts_;
        heat *= std::min(1.0, allowed_work / work_per_attempt / graph_.size() / attempts_to_set);
        const double sweep_work = std::max(survey_work / share_for_surveys, allowed_work / most_sweeps);
        Labels best_seats = seating_.seat_of;
        for (Thermostat thermostat({(last_work - work()) / sweep_work, heat, 0.05}, rises,
                                   std::size_t(sweep_work / 16), runner);
             !hot_.empty() && thermostat.next_sweep();) {
            for (const double end = work() + sweep_work - survey_work; work() < end;) {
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
    static constexpr double share_for_samples = 0.15;
    static constexpr double share_for_surveys = 0.2;
    /// More would only be more surveys.
    static constexpr double most_sweeps = 400;
    /// For each vertex. With fewer, what melts has no time to set again, and the heat is lowered.
    static constexpr double attempts_to_set = 200;
    /// Of a phase's busiest resource: the senders over any that is busier get most of the attempts.
    static constexpr float hot_part = 0.85F;
    /// On a grid, a swap that adds more hops to the mean byte hardly ever pays, and is not routed.
    static constexpr float most_stretch = 3;

    [[nodiscard]] double work() const { return loads_.work() + own_work_; }
    [[nodiscard]] bool stays(int vertex) const { return graph_.is_pinned(vertex) || graph_.is_hub(vertex); }
    [[nodiscard]] int site_of(int vertex) const { return seating_.site_of_seat[seating_.seat_of[vertex]]; }

    /// False if the time ran out.
    bool route_all(Runner& runner) {
        loads_.clear();
        for (int vertex = 0; vertex < graph_.size(); ++vertex) {
            for (const Flows::Tie& tie : seating_.flows[vertex]) {
                loads_.add_flow(tie.phase, end_of_[vertex], end_of_[tie.other], tie.sent);
            }
            loads_.commit();
            if (vertex % 1024 == 0 && runner.out_of_time()) {
                return false;
            }
        }
        return true;
    }

    /// What uphill proposals cost. Empty if none goes downhill: that is a regular placement, which annealing
    /// would melt and not find again.
    std::vector<float> sample_rises(double last_work) {
        constexpr std::size_t enough = 128;
        constexpr int most_attempts = 8192;
        std::vector<float> rises;
        bool can_gain = false;
        while (!hot_.empty() && work() < last_work && attempts_ < most_attempts &&
               !(can_gain && rises.size() >= enough)) {
            const float rise = attempt(-INFINITY);
            can_gain |= rise < -1e-6F;
            if (rise > 1e-7F && rises.size() < 4 * enough) {
                rises.push_back(rise);
            }
        }
        return can_gain ? rises : std::vector<float>();
    }

    /// Lists the vertices whose traffic crosses a link near the worst, and returns the worst.
    float find_hot() {
        const float worst = loads_.survey();
        hot_.clear();
        for (int vertex = 0; vertex < graph_.size(); ++vertex) {
            std::pair last(-1, -1);
            bool is_hot = false;
            for (const Flows::Tie& tie : seating_.flows[vertex]) {
                const std::pair way(tie.phase, end_of_[tie.other]);
                if (tie.sent > 0 && std::exchange(last, way) != way) {
                    is_hot = loads_.heat_of_route(tie.phase, end_of_[vertex], way.second) > hot_part;
                }
                if (tie.sent > 0 && is_hot) {
                    hot_.push_back(vertex);
                    hot_.push_back(tie.other);
                }
            }
            own_work_ += static_cast<double>(seating_.flows[vertex].size());
        }
        return worst;
    }

    /// The rise in the vertex's hop-bytes, over its bytes.
    float stretch(int vertex, int to) {
        const int from = site_of(vertex);
        float rise = 0;
        float bytes = 1e-9F;
        for (const Arc& arc : graph_[vertex]) {
            const int site = site_of(arc.to);
            rise += arc.weight * (sites_.distance(to, site) - sites_.distance(from, site));
            bytes += arc.weight;
        }
        own_work_ += 2 * static_cast<double>(graph_[vertex].size());
        return rise / bytes;
    }

    /// Adds the vertex's flows to `net_`, by the end that they lead to. Those with `partner` turn round.
    void gather_flows(int vertex, int partner, float sign) {
        for (const Flows::Tie& tie : seating_.flows[vertex]) {
            const int end = end_of_[tie.other];
            if (tie.other == partner) {
                loads_.add_flow(tie.phase, end_of_[vertex], end, tie.received - tie.sent);
                continue;
            }
            std::int32_t& index = net_index_[std::size_t(end) * loads_.phase_count() + tie.phase];
            if (index < 0) {
                index = static_cast<std::int32_t>(net_.size());
                net_.push_back({end, tie.phase, 0, 0});
            }
            net_[index].sent += sign * tie.sent;
            net_[index].received += sign * tie.received;
        }
        own_work_ += static_cast<double>(seating_.flows[vertex].size());
    }

    /// The vertex goes to `new_end`, and `other`, unless negative, comes from there.
    void reroute(int vertex, int other, int new_end) {
        gather_flows(vertex, other, 1);
        if (other >= 0) {
            gather_flows(other, vertex, -1);
        }
        const int old_end = end_of_[vertex];
        for (const auto& [end, phase, sent, received] : net_) {
            loads_.add_flow(phase, old_end, end, -sent);
            loads_.add_flow(phase, end, old_end, -received);
            loads_.add_flow(phase, new_end, end, sent);
            loads_.add_flow(phase, end, new_end, received);
            net_index_[std::size_t(end) * loads_.phase_count() + phase] = -1;
        }
        net_.clear();
    }

    /// Proposes a move or a swap, and makes it if it strains the links by at most `allowance` more. Returns
    /// that rise, or 0 if the proposal was not worth routing.
    float attempt(float allowance) {
        constexpr int work_to_propose = 20;
        own_work_ += work_to_propose;
        ++attempts_;
        const int vertex =
            random_.below(100) < 60 ? hot_[random_.below(hot_.size())] : random_.below(graph_.size());
        if (graph_[vertex].empty() || stays(vertex)) {
            return 0;
        }
        int site =
            site_of(random_.below(4) == 0 ? vertex : graph_[vertex][random_.below(graph_[vertex].size())].to);
        if (random_.below(members_per_site() + 1) < 2) {
            site = sites_.near[site][random_.below(Sites::near_count)];
        }
        const int from = seating_.seat_of[vertex];
        const int to = seats_at_[site][random_.below(seats_at_[site].size())];
        const int new_end = seating_.end_of_seat[to];
        const auto room = [&](int seat) { return seating_.capacities[seat] - members_.held(seat); };
        const int other = graph_.loads[vertex] <= room(to) || members_[to].empty()
                              ? -1
                              : members_[to][random_.below(members_[to].size())];
        const Load inflow = graph_.loads[vertex] - (other < 0 ? 0 : graph_.loads[other]);
        if (end_of_[vertex] == new_end || inflow > room(to) || -inflow > room(from) ||
            (other >= 0 && stays(other))) {
            return 0;
        }
        if (sites_.kind == Sites::Kind::grid && site != site_of(vertex) &&
            stretch(vertex, site) + (other < 0 ? 0 : stretch(other, site_of(vertex))) > most_stretch) {
            return 0;
        }
        reroute(vertex, other, new_end);
        const float rise = loads_.rise();
        if (rise > allowance) {
            loads_.discard();
            return rise;
        }
        loads_.commit();
        end_of_[other < 0 ? vertex : other] = end_of_[vertex];
        end_of_[vertex] = new_end;
        other < 0 ? members_.move(vertex, to) : members_.swap(vertex, other);
        return rise;
    }

    [[nodiscard]] int members_per_site() const { return 1 + graph_.size() / sites_.count; }

    const Sites& sites_;
    Seating& seating_;
    const Graph& graph_;
    Random& random_;
    LinkLoads& loads_;
    Members members_;
    Buckets seats_at_;
    Labels end_of_;
    Labels hot_;
    /// What a proposal shifts, with an end for `other`; and its entry for each end and phase, or -1.
    std::vector<Flows::Tie> net_;
    Labels net_index_;
    double own_work_ = 0;
    double attempts_ = 0;
};

/// The end of each of the room's nodes as a whole. Where only links count, a router's nodes share one.
Labels ends_of_nodes(const Room& room, const Relief& relief, LinkLoads& loads) {
    const bool shares = !relief.has_adapters && room.sites.kind == Sites::Kind::grid;
    Labels end_of_site(room.sites.count, -1);
    Labels ends;
    for (const int node : room.nodes) {
        std::int32_t& end = end_of_site[room.site_of_node[node]];
        end = shares && end >= 0 ? end : loads.end_at({room.allocation.nodes()[node]});
        ends.push_back(end);
    }
    return ends;
}

/// Each task keeps its place, on the node that its own node's contents move to.
void swap_nodes(const Room& room, const Labels& end_of_node, LinkLoads& loads, Seating& tasks, double work,
                Random& random, Runner& runner) {
    const int count = static_cast<int>(room.nodes.size());
    Labels first_seat(count);
    std::exclusive_scan(room.places.begin(), room.places.end(), first_seat.begin(), 0);
    Labels group_of;
    for (const int seat : tasks.seat_of) {
        group_of.push_back(
            static_cast<std::int32_t>(std::ranges::upper_bound(first_seat, seat) - first_seat.begin()) - 1);
    }
    Graph graph;
    Coarsener().contract(tasks.graph, group_of, count, graph);
    graph.loads.assign(room.places.begin(), room.places.end());
    const Flows flows(tasks.flows, group_of, count);
    Seating nodes{graph, flows, room.sites.site_of_used, end_of_node, graph.loads, count_up(count)};
    Reliever(room.sites, loads, nodes, random).run(work, 0.14, runner);
    for (std::size_t task = 0; task < group_of.size(); ++task) {
        tasks.seat_of[task] += first_seat[nodes.seat_of[group_of[task]]] - first_seat[group_of[task]];
    }
}

/// About the work of finding every route once, from a sample of the arcs.
double work_to_route(const Problem& problem, const Labels& slot_of) {
    const Graph& graph = problem.graph;
    const std::size_t step = 1 + graph.arcs.size() / 1024;
    double links = 0;
    for (std::size_t arc = 0; arc < graph.arcs.size(); arc += step) {
        const auto vertex = std::ranges::upper_bound(graph.first, int(arc)) - graph.first.begin() - 1;
        links += problem.room.sites.distance(problem.room.site_of_slot(slot_of[vertex]),
                                             problem.room.site_of_slot(slot_of[graph.arcs[arc].to]));
    }
    // Elsewhere distances need not count links, and routes are short.
    return problem.room.sites.kind == Sites::Kind::grid
               ? links * static_cast<double>(step) * LinkLoads::work_to_learn /
                     std::sqrt(problem.instance().vertices_per_site())
               : 0;
}
} // namespace

double relief_work(const Graph& graph, Effort effort) {
    constexpr double usual_tasks = 1024;
    const double for_usual = effort == Effort::fast ? 2e6 : effort == Effort::normal ? 11e6 : 3e8;
    const double size = graph.size();
    const double density = std::sqrt(std::max(1.0, static_cast<double>(graph.arcs.size()) / size / 8));
    // As in the search, small jobs get more than their share, and large ones less.
    return for_usual * density * std::pow(size / usual_tasks, 0.6);
}

void relieve_congestion(const Problem& problem, const Relief& relief, Labels& slot_of, Random& random,
                        Runner& runner) {
    if (work_to_route(problem, slot_of) > relief.work / 3) {
        return;
    }
    const Room& room = problem.room;
    const Flows flows(relief.phases);
    // 64 MB, or a few times what the traffic takes anyway.
    const std::size_t most_shares = std::clamp<std::size_t>(4 * problem.graph.arcs.size(), 1 << 23, 1 << 30);
    LinkLoads loads(room.allocation.network(), relief.model, static_cast<int>(relief.phases.size()),
                    relief.has_adapters, most_shares);
    const Labels end_of_node = ends_of_nodes(room, relief, loads);

    const Labels slots = room.slots();
    Seating tasks{problem.graph, flows, {}, {}, std::vector<Load>(slots.size(), room.slot_capacity), {}};
    Labels seat_of_slot(room.allocation.slot_count());
    for (int index = 0, seat = 0; index < std::ssize(room.nodes); ++index) {
        for (int place = 0; place < room.places[index]; ++place, ++seat) {
            // A rank on a GPU has ways of its own to the adapter, and to the other GPUs.
            const Terminal own = terminal_of(room.allocation, slots[seat], Memory::gpu_if_any);
            tasks.end_of_seat.push_back(relief.has_adapters && own.spot.device ? loads.end_at(own)
                                                                               : end_of_node[index]);
            tasks.site_of_seat.push_back(room.sites.site_of_used[index]);
            seat_of_slot[slots[seat]] = seat;
        }
    }
    tasks.seat_of = gather(seat_of_slot, slot_of);

    constexpr double share_for_nodes = 0.35;
    double work = relief.work;
    if (problem.graph.size() >= 3 * std::ssize(room.nodes)) {
        swap_nodes(room, end_of_node, loads, tasks, work * share_for_nodes, random, runner);
        work *= 1 - share_for_nodes;
    }
    // Slots are all that it knows, so it would crowd some nodes where slots hold more than their share.
    if (room.slot_capacity * std::ssize(slots) <=
            std::accumulate(room.capacities.begin(), room.capacities.end(), Load{0}) ||
        !problem.tasks.loads().empty()) {
        Reliever(room.sites, loads, tasks, random).run(work, 0.06, runner);
    }
    slot_of = gather(slots, tasks.seat_of);
}
} // namespace topomgr
