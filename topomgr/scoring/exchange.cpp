#include "topomgr/scoring/exchange.hpp"

#include "topomgr/scoring/all_pairs.hpp"
#include "topomgr/scoring/detours.hpp"
#include "topomgr/scoring/fair_share.hpp"
#include "topomgr/support/buckets.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace topomgr {
namespace {
/// About 250 MB of tables. Beyond that, flows share only the busiest resources.
constexpr std::size_t most_crossings = std::size_t{1} << 24;
/// Only a long ring or line has routes of so many links. Its tables would grow with its length and not with
/// the traffic, so they get an eighth of the room.
constexpr std::size_t long_route = 512;
/// A resource that is busy for less than this part of the busiest one's time is left out of the sharing.
constexpr double negligible_part = 0.25;

/// What one end point sends to another. These messages all take the same way, and form one flow.
struct Bundle {
    double bytes = 0;
    double largest_arc = 0;
    double smallest_message = unlimited;
};

/// The time that a rank's own core spends on its messages, in one direction.
struct Work {
    double overhead = 0;
    double copying = 0;
};

struct Mean {
    double sum = 0;
    double count = 0;

    [[nodiscard]] double value() const { return count > 0 ? sum / count : 0; }
};

/// Finds when an exchange ends: the latest of the times that each message, rank and resource needs, and of
/// the time that sharing takes.
class ExchangeTimer {
public:
    ExchangeTimer(PlacedTasks& tasks, const Software& software, const Messages& messages)
        : tasks_(tasks), graph_(tasks.graph), software_(software), messages_(messages),
          ends_(tasks.ends(messages.memory).of_task) {}

    Exchange run(bool shares_fairly) {
        const Round& round = messages_.round;
        if (round.to_each > 0) {
            is_crowded_ = true;
            for (int group = 0; group < messages_.groups.count(); ++group) {
                add_all_pairs(group, static_cast<double>(round.to_each));
            }
        } else {
            keeps_flows_ = shares_fairly;
            for_each_bundle(
                [&](Endpoint from, Endpoint to, const Bundle& bundle) { add_flow(from, to, bundle); });
            add_ranks_work();
        }
        std::vector<Capacity> capacities = weigh_resources();
        if (round.in_turn) {
            add_turns();
        } else if (shares_fairly && round.to_each == 0 && result_.bottleneck) {
            share(capacities);
        }
        result_.mean_local_latency = latencies_[1].value();
        result_.mean_remote_latency = latencies_[0].value();
        return std::move(result_);
    }

private:
    void propose(double overhead, double latency, Limit limit, double transfer) {
        if (overhead + latency + transfer > longest_) {
            longest_ = overhead + latency + transfer;
            result_.spent = {{overhead, latency}};
            result_.spent[limit] += transfer;
        }
    }

    template <class Visit>
    void for_each_bundle(const Visit& visit) {
        std::vector<Bundle> bundles(graph_.endpoint_count());
        std::vector<Endpoint> targets;
        Endpoint source{};
        const auto flush = [&] {
            for (const Endpoint target : targets) {
                visit(source, target, std::exchange(bundles[int(target)], {}));
            }
            targets.clear();
        };
        const auto gather = [&](int from, int to, std::int64_t bytes, std::int64_t count) {
            if (ends_[from] != source) {
                flush();
                source = ends_[from];
            }
            Bundle& bundle = bundles[int(ends_[to])];
            if (bundle.bytes == 0) {
                targets.push_back(ends_[to]);
            }
            const auto size = static_cast<double>(bytes);
            bundle = {bundle.bytes + size, std::max(bundle.largest_arc, size),
                      std::min(bundle.smallest_message, size / static_cast<double>(count))};
        };
        if (messages_.graph == nullptr) {
            messages_.for_each_send(gather);
        } else {
            std::vector<std::int32_t> numbers(ends_.size());
            std::ranges::transform(ends_, numbers.begin(), [](Endpoint end) { return int(end); });
            const Buckets tasks_at(numbers, graph_.endpoint_count());
            for (const int task : tasks_at.all()) {
                messages_.for_each_send_of(task, gather);
            }
        }
        flush();
    }

    /// One message with nothing in its way. Returns its rate.
    double add_message(const Route& route, double bytes, double overhead) {
        const double rate = software_.top_rate(graph_, route);
        if (overhead + route.latency + bytes / rate > longest_) {
            const auto narrowest = std::ranges::min_element(
                route.uses, {}, [&](const Use& use) { return graph_[use.index].top_rate; });
            propose(overhead, route.latency,
                    route.is_local || route.uses.empty() ? Limit::node : graph_[narrowest->index].limit,
                    bytes / rate);
        }
        slowest_transfer_ = std::max(slowest_transfer_, bytes / rate);
        latencies_[int{route.is_local}].sum += route.latency;
        ++latencies_[int{route.is_local}].count;
        return rate;
    }

    void add_load(const Route& route, double bytes, double overhead) {
        grow();
        for (const auto& [id, fraction] : route.uses) {
            result_.loads[id] += fraction * bytes;
            ++users_[id];
            if (overhead + route.latency < opens_[id].first + opens_[id].second) {
                opens_[id] = {overhead, route.latency};
            }
        }
    }

    void grow() {
        if (std::ssize(opens_) < graph_.size()) {
            result_.loads.resize(graph_.size());
            users_.resize(graph_.size());
            opens_.resize(graph_.size(), {unlimited, 0});
        }
    }

    [[nodiscard]] Flow flow_of(const Route& route, const Bundle& bundle, double rate) const {
        // Small messages end early, so a bundle competes like this many of its largest.
        const double streams = bundle.bytes / bundle.largest_arc;
        // A flow that crosses no link of the network competes as if it crossed a usual one.
        const double nanoseconds =
            route.network_latency > 0 ? std::max(route.network_latency * 1e9, 1.0) : 100;
        const double distance =
            tasks_.distance_bias == 1 ? nanoseconds : std::pow(nanoseconds, tasks_.distance_bias);
        return {bundle.bytes, software_.overhead_of(bundle.smallest_message, route.is_local) + route.latency,
                streams / distance, streams * rate, static_cast<std::int32_t>(crossings_.size())};
    }

    void add_flow(Endpoint from, Endpoint to, const Bundle& bundle) {
        const Route route = graph_.route(from, to);
        const double overhead = software_.overhead_of(bundle.smallest_message, route.is_local);
        const double rate = add_message(route, bundle.largest_arc, overhead);
        add_load(route, bundle.bytes, overhead);
        is_crowded_ |= !route.is_local && (latencies_[0].count > 1 || bundle.bytes > bundle.largest_arc);

        const double tail = (1 - software_.overhead_share) * overhead + route.latency +
                            (route.is_copy ? 0 : bundle.smallest_message / rate);
        tails_.resize(graph_.endpoint_count(), {unlimited, unlimited});
        tails_[int(from)][0] = std::min(tails_[int(from)][0], tail);
        tails_[int(to)][1] = std::min(tails_[int(to)][1], tail);

        if (keeps_flows_) {
            room_ = crossings_.size() > long_route * flows_.size() ? most_crossings / 8 : most_crossings;
            keeps_flows_ = crossings_.size() + route.uses.size() <= room_;
        }
        if (keeps_flows_ && !route.uses.empty()) {
            for (const auto& [id, fraction] : route.uses) {
                crossings_.push_back({id, static_cast<float>(fraction)});
            }
            flows_.push_back(flow_of(route, bundle, rate));
        }
    }

    /// A rank deals with one message after the other, and then the last must still arrive.
    void add_ranks_work() {
        const Mapping& mapping = tasks_.mapping;
        const bool shares_slots = mapping.task_count() > mapping.slot_count();
        std::vector<std::array<Work, 2>> work(std::min(mapping.task_count(), mapping.slot_count()));
        const auto rank_of = [&](int task) { return shares_slots ? mapping.slot_of(task) : task; };
        messages_.for_each_send([&](int from, int to, std::int64_t bytes, std::int64_t count) {
            const bool is_local = graph_.unit(ends_[from]) == graph_.unit(ends_[to]);
            const auto size = static_cast<double>(bytes);
            const auto messages = static_cast<double>(count);
            const double overhead =
                messages * software_.overhead_share * software_.overhead_of(size / messages, is_local);
            work[rank_of(from)][0].overhead += overhead;
            work[rank_of(to)][1].overhead += overhead;
            if (is_local && !graph_.terminal(ends_[from]).spot.device &&
                !graph_.terminal(ends_[to]).spot.device) {
                work[rank_of(from)][0].copying += size / software_.local_bandwidth;
            }
        });
        for (int task = 0; task < mapping.task_count() && !tails_.empty(); ++task) {
            for (const int way : {0, 1}) {
                const Work& own = work[rank_of(task)][way];
                const double tail = tails_[int(ends_[task])][way];
                if (own.overhead + own.copying > 0 &&
                    own.overhead + own.copying + tail > longest_ * (1 + 1e-12)) {
                    propose(own.overhead + tail, 0, Limit::node, own.copying);
                }
            }
        }
    }

    /// The messages of a group are all alike, so its time comes from the loads and from a few of its routes.
    void add_all_pairs(int group, double bytes) {
        std::vector<Endpoint> members;
        for (const int task : messages_.groups.members(group)) {
            members.push_back(ends_[task]);
        }
        const std::vector<Crowd> crowds = crowds_of(graph_, std::move(members));
        add_pairs_between_units(graph_, crowds, bytes, result_.loads);
        const double remote_overhead = software_.overhead_of(bytes, false);
        const double local_overhead = software_.overhead_of(bytes, true);

        // The farthest from any member is nearly one end of the longest route.
        double quickest_transfer = unlimited;
        Endpoint origin = crowds.front().end;
        for (int sweep = 0; sweep < 2; ++sweep) {
            std::pair farthest(-1.0, origin);
            for (const Crowd& crowd : crowds) {
                if (graph_.unit(crowd.end) != graph_.unit(origin)) {
                    const Route route = graph_.route(origin, crowd.end);
                    quickest_transfer =
                        std::min(quickest_transfer, bytes / add_message(route, bytes, remote_overhead));
                    farthest =
                        route.latency > farthest.first ? std::pair(route.latency, crowd.end) : farthest;
                    first_arrival_ = {remote_overhead, std::min(first_arrival_.second, route.latency)};
                }
            }
            origin = farthest.second;
        }

        for (std::span<const Crowd> rest = crowds; !rest.empty();) {
            const std::span<const Crowd> unit = first_unit(graph_, rest);
            rest = rest.subspan(unit.size());
            const double remote = messages_.groups.size - members_in(unit);
            const double local = members_in(unit) - 1;
            for (const Crowd& from : unit) {
                double copying = 0;
                double local_transfers = 0;
                for (const Crowd& to : unit) {
                    if (const double partners = to.members - int{&from == &to}; partners > 0) {
                        const Route route = graph_.route(from.end, to.end);
                        local_transfers += partners * bytes / add_message(route, bytes, local_overhead);
                        copying += route.is_copy && !graph_.terminal(from.end).spot.device
                                       ? partners * bytes / software_.local_bandwidth
                                       : 0;
                        add_load(route, from.members * partners * bytes, local_overhead);
                    }
                }
                const double share = software_.overhead_share;
                const double overhead = share * (remote * remote_overhead + local * local_overhead) +
                                        (1 - share) * (remote > 0  ? remote_overhead
                                                       : local > 0 ? local_overhead
                                                                   : 0);
                const bool ends_remotely = remote > 0 && local == 0;
                propose(overhead + (ends_remotely ? quickest_transfer : 0),
                        ends_remotely ? first_arrival_.second : 0, Limit::node, copying);
                turns_ = std::max(turns_, {overhead, local_transfers, remote});
            }
        }
    }

    /// Takes detours, and finds the busiest resource.
    std::vector<Capacity> weigh_resources() {
        grow();
        // A link that has only others' detours is no one's bottleneck.
        std::vector<bool> is_on_a_route(result_.loads.size());
        std::transform(result_.loads.begin(), result_.loads.end(), is_on_a_route.begin(),
                       [](double load) { return load > 0; });
        const std::vector<Widening> widenings =
            take_detours(graph_, slowest_transfer_ * software_.network_efficiency, result_.loads);
        grow();
        std::vector<Capacity> capacities(graph_.size());
        result_.busy.resize(graph_.size());
        std::pair<double, double> worst{0, unlimited};
        for (ResourceId id = 0; id < graph_.size(); ++id) {
            // Sums of either sign leave dust.
            constexpr double least_load = 1e-3;
            if (result_.loads[id] < least_load) {
                result_.loads[id] = 0;
                continue;
            }
            const bool is_reached = opens_[id].first < unlimited;
            const auto [overhead, latency] = is_reached                    ? opens_[id]
                                             : messages_.round.to_each > 0 ? first_arrival_
                                                                           : std::pair(0.0, 0.0);
            const bool is_shared = graph_[id].limit != Limit::node && is_crowded_;
            capacities[id] = {graph_[id].bandwidth * software_.efficiency_on(graph_[id]) *
                                  (is_shared ? software_.shared_efficiency : 1),
                              overhead + latency};
            result_.busy[id] = result_.loads[id] / capacities[id].bandwidth;
            propose(overhead, latency, graph_[id].limit, result_.busy[id]);
            if (const std::pair busy(result_.busy[id], overhead + latency);
                busy > worst && id < std::ssize(is_on_a_route) && is_on_a_route[id]) {
                worst = busy;
                result_.bottleneck = id;
            }
        }
        for (const auto& [id, bandwidth] : widenings) {
            capacities[id].bandwidth =
                bandwidth * software_.network_efficiency * (is_crowded_ ? software_.shared_efficiency : 1);
        }
        return capacities;
    }

    /// Nothing overlaps: neither overheads and transfers, nor those within a unit and those between units.
    void add_turns() {
        const auto [overhead, local_transfers, remote] = turns_;
        std::pair busiest(0.0, Limit::node);
        for (ResourceId id = 0; id < std::ssize(result_.busy); ++id) {
            busiest = graph_[id].limit != Limit::node
                          ? std::max(busiest, {result_.busy[id], graph_[id].limit})
                          : busiest;
        }
        const double share = software_.overhead_share;
        propose(overhead, (share * remote + 1 - share) * latencies_[0].value(),
                busiest.first > local_transfers ? busiest.second : Limit::node,
                busiest.first + local_transfers);
    }

    void share(std::vector<Capacity>& capacities) {
        const double least_busy = negligible_part * result_.busy[*result_.bottleneck];
        for (ResourceId id = 0; id < std::ssize(capacities); ++id) {
            capacities[id].matters = users_[id] > 1 && result_.busy[id] >= least_busy;
        }
        if (!keeps_flows_) {
            keep_busiest(capacities);
        }
        const double end = fair_finish_time(capacities, flows_, crossings_);
        if (end > longest_) {
            const auto [overhead, latency] = opens_[*result_.bottleneck];
            const double waiting = overhead < unlimited ? overhead + latency : 0;
            propose(waiting - latency, latency, graph_[*result_.bottleneck].limit, end - waiting);
        }
    }

    /// Follows the routes again, and keeps as many resources as there is room for.
    void keep_busiest(std::vector<Capacity>& capacities) {
        std::vector<ResourceId> order(capacities.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater(), [&](ResourceId id) { return result_.busy[id]; });
        std::size_t kept = 0;
        for (const ResourceId id : order) {
            kept += capacities[id].matters ? users_[id] : 0;
            capacities[id].matters &= kept <= room_ / 4;
        }
        flows_.clear();
        crossings_.clear();
        for_each_bundle([&](Endpoint from, Endpoint to, const Bundle& bundle) {
            const Route route = graph_.route(from, to);
            const std::size_t before = crossings_.size();
            for (const auto& [id, fraction] : route.uses) {
                if (capacities[id].matters) {
                    crossings_.push_back({id, static_cast<float>(fraction)});
                }
            }
            if (crossings_.size() > before) {
                flows_.push_back(flow_of(route, bundle, software_.top_rate(graph_, route)));
            }
        });
    }

    PlacedTasks& tasks_;
    ResourceGraph& graph_;
    const Software& software_;
    const Messages& messages_;
    std::span<const Endpoint> ends_;

    Exchange result_;
    double longest_ = 0;
    double slowest_transfer_ = 0;
    /// Between units, and within them.
    std::array<Mean, 2> latencies_;
    /// By resource: the overhead and latency of its earliest flow, and how many flows it has.
    std::vector<std::pair<double, double>> opens_;
    std::vector<std::int32_t> users_;
    /// By end point, sending and receiving: the least time that a message needs once its rank is done with
    /// it.
    std::vector<std::array<double, 2>> tails_;
    /// More than one message crosses the network.
    bool is_crowded_ = false;
    bool keeps_flows_ = false;
    std::size_t room_ = most_crossings;
    std::vector<Flow> flows_;
    std::vector<Crossing> crossings_;
    /// Of all-to-all groups: the overhead and latency of the nearest pair in two units. And the overheads,
    /// local transfers and remote partners of the busiest rank.
    std::pair<double, double> first_arrival_{0, unlimited};
    std::tuple<double, double, double> turns_;
};
} // namespace

Exchange exchange(PlacedTasks& tasks, const Software& software, const Messages& messages,
                  bool shares_fairly) {
    return ExchangeTimer(tasks, software, messages).run(shares_fairly);
}
} // namespace topomgr
