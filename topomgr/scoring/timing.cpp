#include "topomgr/timing.hpp"

#include "topomgr/scoring/group_hops.hpp"
#include "topomgr/scoring/prediction.hpp"
#include "topomgr/scoring/timeline.hpp"
#include "topomgr/support/checked.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace topomgr {
namespace {
std::int64_t whole_bytes(double bytes) {
    if (bytes >= 0x1p63) {
        fail("a link's load would not fit in 63 bits; scale the values down");
    }
    return std::llround(bytes);
}

/// Adds up phases that follow one another or overlap. Strands that run together take as long as the longest,
/// or as the resource that is busiest with all of them.
class Sequence {
public:
    void add(PhaseStart start, const TimeSpent& spent, const std::vector<double>& busy, double repeats,
             const ResourceGraph* graph) {
        if (start == PhaseStart::after_all) {
            ended_ = total(graph);
            strands_.clear();
            busy_.clear();
        }
        if (start != PhaseStart::after_last || strands_.empty()) {
            strands_.emplace_back();
        }
        strands_.back().add(spent, repeats);
        add_by_resource(busy_, busy, repeats);
    }

    [[nodiscard]] TimeSpent total(const ResourceGraph* graph) const {
        TimeSpent longest =
            strands_.empty() ? TimeSpent{} : std::ranges::max(strands_, {}, &TimeSpent::seconds);
        const auto busiest = std::ranges::max_element(busy_);
        if (strands_.size() > 1 && busiest != busy_.end() && *busiest > longest.seconds()) {
            longest = {};
            longest[(*graph)[static_cast<ResourceId>(busiest - busy_.begin())].limit] = *busiest;
        }
        longest.add(ended_, 1);
        return longest;
    }

private:
    TimeSpent ended_ = {};
    std::vector<TimeSpent> strands_;
    std::vector<double> busy_;
};

/// One pass over a pattern's phases.
class Evaluation {
public:
    /// Counting hops is left to hop_cost() where that can do it.
    struct Wanted {
        bool time;
        bool hops;
    };

    Evaluation(const Pattern& pattern, const Allocation& allocation, const Mapping& mapping,
               const TimeModel& model, Wanted wanted)
        : tasks_(pattern.task_count(), allocation, mapping, model) {
        const std::optional<Metric> metric = wanted.hops ? std::optional(allocation.metric()) : std::nullopt;
        for (const Phase& phase : pattern.phases()) {
            Timeline timeline = time_phase(tasks_, phase, wanted.time);
            const auto repeats = static_cast<double>(phase.repeats);
            sequence_.add(phase.start, timeline.spent, timeline.busy, repeats, &tasks_.graph);
            phases_.push_back(
                {phase.name, repeats * timeline.spent.seconds(), timeline.spent.largest_part()});
            add_by_resource(loads_, timeline.loads, repeats / static_cast<double>(phase.unit_bytes));
            for (Timeline::Entry& entry : timeline.entries) {
                if (metric) {
                    count_hops(*metric, entry.messages,
                               checked_multiply(phase.repeats, std::llround(entry.repeats), "the repeats"));
                }
                entry.repeats *= repeats;
                if (!longest_ || entry.repeats * entry.seconds > longest_->repeats * longest_->seconds) {
                    longest_ = std::move(entry);
                }
            }
        }
    }

    [[nodiscard]] TimeSpent spent() const { return sequence_.total(&tasks_.graph); }
    [[nodiscard]] const HopCost& hops() const { return hops_; }

    [[nodiscard]] std::vector<LinkBytes> loaded_links() const {
        std::vector<LinkBytes> links;
        for (ResourceId id = 0; id < std::ssize(loads_); ++id) {
            if (tasks_.graph[id].kind == Resource::Kind::link && whole_bytes(loads_[id]) > 0) {
                links.push_back({LinkId{tasks_.graph[id].index}, whole_bytes(loads_[id])});
            }
        }
        return links;
    }

    [[nodiscard]] LinkCost link_cost(int hottest_links) const {
        LinkCost cost;
        std::vector<std::tuple<double, LinkId, std::int64_t>> worst_first;
        for (const auto& [id, bytes] : loaded_links()) {
            const double seconds =
                static_cast<double>(bytes) / tasks_.graph.model().rate(*tasks_.graph.network().link(id));
            cost.max_link_load = std::max(cost.max_link_load, bytes);
            cost.congestion = std::max(cost.congestion, seconds);
            worst_first.emplace_back(-seconds, id, bytes);
        }
        const auto listed =
            worst_first.begin() + std::clamp<std::int64_t>(hottest_links, 0, std::ssize(worst_first));
        std::partial_sort(worst_first.begin(), listed, worst_first.end());
        for (const auto& [seconds, id, bytes] : std::span(worst_first.begin(), listed)) {
            cost.hottest.push_back({id, bytes});
        }
        return cost;
    }

    Prediction prediction() {
        Prediction result{spent().seconds(), spent().largest_part(), phases_, bottleneck()};
        for (const Parameter& figure : figures_behind(result.limited_by)) {
            if (figure.origin == "assumed") {
                result.assumed.push_back(figure.name);
            }
        }
        return result;
    }

private:
    void count_hops(const Metric& metric, const Messages& messages, std::int64_t repeats) {
        const auto node_of = [&](int task) {
            return tasks_.allocation.node_of(tasks_.mapping.slot_of(task));
        };
        const auto add = [&](std::int64_t bytes, std::int64_t hops, std::int64_t off_node) {
            const std::int64_t all = checked_multiply(bytes, repeats, "the total traffic");
            hops_.hop_bytes =
                checked_add(hops_.hop_bytes, checked_multiply(all, hops, "hop-bytes"), "hop-bytes");
            hops_.off_node_bytes =
                checked_add(hops_.off_node_bytes, checked_multiply(all, off_node, "the total traffic"),
                            "the total traffic");
        };
        messages.for_each_send([&](int from, int to, std::int64_t bytes, std::int64_t /*count*/) {
            if (const int a = node_of(from), b = node_of(to); a != b) {
                add(bytes, std::visit([&](const auto& distance) { return distance(a, b); }, metric), 1);
            }
        });
        for (int group = 0; messages.round.to_each > 0 && group < messages.groups.count(); ++group) {
            std::vector<std::int32_t> nodes = messages.groups.members(group);
            std::ranges::transform(nodes, nodes.begin(), node_of);
            const GroupHops sum = group_hops(metric, nodes);
            add(messages.round.to_each, sum.hops, sum.off_node_pairs);
        }
    }

    [[nodiscard]] std::vector<Parameter> figures_behind(Limit limit) const {
        const ResourceGraph& graph = tasks_.graph;
        const TimeModel& model = graph.model();
        const Resource* busiest = longest_ && longest_->bottleneck ? &graph[*longest_->bottleneck] : nullptr;
        if (limit == Limit::overhead || busiest == nullptr) {
            return {model.parameter(limit == Limit::node ? "local_bandwidth" : "overhead")};
        }
        if (busiest->kind == Resource::Kind::link) {
            return {model.parameter_of(limit == Limit::latency ? "latency" : "bandwidth",
                                       *graph.network().link(LinkId{busiest->index}))};
        }
        return busiest->kind == Resource::Kind::inside ? std::vector<Parameter>()
                                                       : std::vector{model.parameter("injection_bandwidth")};
    }

    std::optional<Bottleneck> bottleneck() {
        if (!longest_ || !longest_->bottleneck) {
            return std::nullopt;
        }
        ResourceGraph& graph = tasks_.graph;
        const Allocation& allocation = tasks_.allocation;
        const ResourceId id = *longest_->bottleneck;
        const auto host_of = [&](NodeId node) {
            return allocation.host(
                static_cast<int>(std::ranges::find(allocation.nodes(), node) - allocation.nodes().begin()));
        };
        const double bytes = longest_->bottleneck_bytes / longest_->messages.unit_bytes;
        Bottleneck found{graph.describe(id, host_of), bytes < 0x1p63 ? std::llround(bytes) : INT64_MAX,
                         longest_->bottleneck_busy};
        found.step.bandwidth = graph[id].bandwidth;
        found.step.latency = graph[id].latency;

        const Messages& messages = longest_->messages;
        const std::span<const Endpoint> ends = tasks_.ends(messages.memory).of_task;
        std::pair<Endpoint, Endpoint> last{Endpoint{-1}, {}};
        bool crosses = false;
        const auto note = [&](int from, int to, std::int64_t size, std::int64_t /*count*/) {
            if (std::exchange(last, {ends[from], ends[to]}) != std::pair(ends[from], ends[to])) {
                crosses = std::ranges::count(graph.route(ends[from], ends[to]).uses, id, &Use::index) > 0;
            }
            if (crosses) {
                found.messages.push_back({from, to, size});
            }
        };
        messages.for_each_send(note);
        const bool is_complete =
            messages.round.to_each == 0 || sample_pairs(messages.groups, [&](int from, int to) {
                note(from, to, messages.round.to_each, 1);
            });
        found.message_count = is_complete ? std::ssize(found.messages) : found.bytes / messages.round.to_each;
        std::ranges::sort(found.messages, {},
                          [](const Edge& edge) { return std::tuple(-edge.weight, edge.from, edge.to); });
        return found;
    }

    /// Visits the groups' ordered pairs, and returns false if they were too many for more than a sample.
    template <class Visit>
    static bool sample_pairs(const Groups& groups, const Visit& visit) {
        const std::int64_t others = groups.size - 1;
        const std::int64_t pairs = groups.member_count() * others;
        // Enough for a few of an adapter's messages, however many adapters there are.
        const std::int64_t most = std::max<std::int64_t>(1 << 18, std::int64_t{8} * groups.tasks);
        const std::int64_t step = part_of(pairs, most);
        for (std::int64_t first = 0; first < pairs; first += step) {
            const std::int64_t pair = std::min(first + first / step * 40503 % step, pairs - 1);
            const int group = static_cast<int>(pair / others / groups.size);
            const int index = static_cast<int>(pair / others % groups.size);
            visit(groups.member(group, index),
                  groups.member(group, static_cast<int>((index + 1 + pair % others) % groups.size)));
        }
        return step == 1;
    }

    PlacedTasks tasks_;
    Sequence sequence_;
    std::vector<PhaseTime> phases_;
    std::vector<double> loads_;
    HopCost hops_;
    std::optional<Timeline::Entry> longest_;
};
} // namespace

Score score_placement(const Pattern& pattern, const Allocation& allocation, const Mapping& mapping,
                      const TimeModel& model, Detail detail) {
    const bool has_groups = !is_plain(pattern);
    Score score{pattern.task_count(),
                has_groups ? HopCost() : hop_cost(pattern.total(), allocation, mapping)};
    if (has_groups || detail > Detail::hops) {
        Evaluation evaluation(pattern, allocation, mapping, model, {detail == Detail::time, has_groups});
        constexpr int hottest_links = 5;
        score.hops = has_groups ? evaluation.hops() : score.hops;
        score.links =
            detail >= Detail::links ? std::optional(evaluation.link_cost(hottest_links)) : std::nullopt;
        score.time = detail == Detail::time ? std::optional(evaluation.prediction()) : std::nullopt;
    }
    return score;
}

double predict_seconds(const Pattern& pattern, const Allocation& allocation, const Mapping& mapping,
                       const TimeModel& model) {
    return time_placement(pattern, allocation, mapping, model).seconds;
}

PhaseTime time_placement(const Pattern& pattern, const Allocation& allocation, const Mapping& mapping,
                         const TimeModel& model) {
    const TimeSpent spent = Evaluation(pattern, allocation, mapping, model, {true, false}).spent();
    return {"", spent.seconds(), spent.largest_part()};
}

double unshared_seconds(const Pattern& pattern, const Allocation& allocation, const Mapping& mapping,
                        const TimeModel& model) {
    return Evaluation(pattern, allocation, mapping, model, {}).spent().seconds();
}

LinkCost link_cost(const TaskGraph& graph, const Allocation& allocation, const Mapping& mapping,
                   int hottest_links) {
    return Evaluation(graph, allocation, mapping, TimeModel(allocation.network()), {})
        .link_cost(hottest_links);
}

std::vector<std::int64_t> link_loads(const Pattern& pattern, const Allocation& allocation,
                                     const Mapping& mapping, const TimeModel& model) {
    std::vector<std::int64_t> loads(allocation.network().link_count());
    for (const auto& [id, bytes] : Evaluation(pattern, allocation, mapping, model, {}).loaded_links()) {
        loads[int(id)] = bytes;
    }
    return loads;
}

double seconds_in_order(const Pattern& pattern, std::span<const double> phase_seconds) {
    Sequence sequence;
    for (std::size_t index = 0; index < phase_seconds.size(); ++index) {
        sequence.add(pattern.phases()[index].start, {{phase_seconds[index]}}, {}, 1, nullptr);
    }
    return sequence.total(nullptr).seconds();
}
} // namespace topomgr
