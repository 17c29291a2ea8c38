// NCCL streams a vector in chunks through rings or trees. Every edge is then busy at once, so a call takes
// the time of one exchange of all its bytes, and that of one chunk's way from end to end.
#include "topomgr/scoring/timeline.hpp"
#include "topomgr/support/checked.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace topomgr {
namespace {
/// A group's ranks in one node or NVLink domain.
using UnitRanks = std::vector<std::int32_t>;

/// LL, LL128 and Simple. Overheads are multiples of LL's, in a tree for those between units, and have the
/// ratios of NCCL 2.30's planning figures.
struct Protocol {
    double payload;
    double local_overhead;
    double ring_overhead;
    double tree_overhead;
};
constexpr std::array<Protocol, 3> protocols{
    {{0.5, 1, 2.7 / 5, 1}, {120.0 / 128, 1.9 / 0.6, 4.0 / 5, 8.5 / 5}, {1, 3.4 / 0.6, 14.0 / 5, 14.0 / 5}}};

/// A larger chunk no longer travels inside its request, and the receiver must make room for it.
constexpr double inline_bytes = 256;

/// In the first of the two trees, where 0 is the root.
int tree_parent(int node, int nodes) {
    const int lowest = node & -node;
    const int above = (node ^ lowest) | (lowest << 1);
    return above < nodes && (node & (lowest << 1)) == 0 ? above : node ^ lowest;
}

/// The edges of one algorithm in all groups, and the longest way that a chunk goes.
class Pipeline {
public:
    Pipeline(PlacedTasks& tasks, const Collective& call, Memory memory, bool is_tree)
        : tasks_(tasks), call_(call), ends_(tasks.ends(memory).of_task),
          is_tree_(is_tree), messages_{memory} {}

    void add(const std::vector<UnitRanks>& units) {
        const auto vector = static_cast<double>(call_.bytes);
        const int count = static_cast<int>(units.size());
        const double members = call_.groups.size;
        const double laps = call_.operation == Operation::allreduce ? 2 : 1;
        const double streamed = is_tree_ || call_.operation == Operation::broadcast
                                    ? laps * vector
                                    : laps * vector * (members - 1) / members;
        std::size_t largest = 0;
        for (int index = 0; index < count; ++index) {
            const UnitRanks& unit = units[index];
            const auto size = static_cast<double>(unit.size());
            largest = std::max(largest, unit.size());
            send_within(unit, count > 1 || is_tree_ ? streamed * (size - 1) / size : streamed);
            if (!is_tree_ && count > 1) {
                send_between(unit, units[(index + 1) % count], streamed);
            } else if (is_tree_ && index > 0) {
                // The second tree is the first one's mirror image, or for an odd number of units is shifted
                // by one.
                const auto second = [&](int at) {
                    return count % 2 == 0 ? count - 1 - at : (at + 1) % count;
                };
                const int parent = tree_parent(index, count);
                for (const auto& [a, b] :
                     {std::pair(index, parent), std::pair(second(index), second(parent))}) {
                    send_between(units[a], units[b], vector / 2);
                    send_between(units[b], units[a], vector / 2);
                }
            }
        }
        const double remote = laps * (is_tree_ ? std::bit_width(unsigned(count - 1)) : count - 1);
        remote_hops_ = std::max(remote_hops_, remote);
        local_hops_ = std::max(local_hops_, is_tree_ ? laps * static_cast<double>(largest - 1)
                                                     : laps * (members - 1) - remote);
        chunk_ = std::max(chunk_, vector / (is_tree_ ? 2 : members) / static_cast<double>(largest));
    }

    /// With the quickest protocol.
    Timeline time(bool shares_fairly) {
        const Software& nccl = tasks_.software(Transport::nccl);
        Software streaming = nccl;
        streaming.overhead = streaming.local_overhead = streaming.rendezvous_overhead =
            streaming.local_rendezvous_overhead = 0;
        streaming.eager_bytes = 0;
        streaming.network_efficiency = is_tree_ ? nccl.allreduce_efficiency : 1;
        Exchange result = exchange(tasks_, streaming, messages_, shares_fairly);
        const double chunk = std::min(chunk_, nccl.chunk_bytes);
        std::optional<TimeSpent> best;
        for (const Protocol& protocol : protocols) {
            TimeSpent spent{};
            spent.add(result.spent, 1 / protocol.payload);
            const double remote =
                nccl.overhead * (is_tree_ ? protocol.tree_overhead : protocol.ring_overhead) +
                (chunk > inline_bytes ? nccl.rendezvous_overhead : 0) + chunk / nccl.reduce_bandwidth;
            spent[Limit::overhead] = nccl.call_overhead + remote_hops_ * remote +
                                     local_hops_ * nccl.local_overhead * protocol.local_overhead;
            spent[Limit::latency] =
                remote_hops_ * result.mean_remote_latency + local_hops_ * result.mean_local_latency;
            best = !best || spent.seconds() < best->seconds() ? spent : best;
        }
        result.spent = *best;
        Timeline timeline;
        timeline.add(std::move(messages_), result, 1);
        return timeline;
    }

private:
    void send(int from, int to, double bytes) {
        if (bytes >= 0x1p62) {
            fail("a message would not fit in 63 bits; scale the values down");
        }
        messages_.round.sends.push_back({from, to, static_cast<std::int64_t>(std::ceil(bytes))});
    }

    /// Each rank has a channel to its counterpart, which keeps to their rail.
    void send_between(const UnitRanks& from, const UnitRanks& to, double bytes) {
        const std::size_t channels = std::max(from.size(), to.size());
        for (std::size_t channel = 0; channel < channels; ++channel) {
            send(from[channel % from.size()], to[channel % to.size()], bytes / static_cast<double>(channels));
        }
    }

    /// Channels go round a unit in different orders, so that a GPU uses each of its own links alike.
    void send_within(const UnitRanks& unit, double bytes) {
        std::vector<int> peers;
        for (std::size_t index = 0; index < unit.size() && unit.size() > 1; ++index) {
            const Terminal& own = tasks_.graph.terminal(ends_[unit[index]]);
            const bool has_own_links =
                own.spot.device && tasks_.graph.unit(ends_[unit[index]]) == int(own.node);
            peers.clear();
            for (const int other : has_own_links ? std::span(unit) : std::span<const int>()) {
                const std::optional<int> device = tasks_.graph.terminal(ends_[other]).spot.device;
                if (device &&
                    connection_between(*own.layout, *own.spot.device, *device).reach == Reach::direct) {
                    peers.push_back(other);
                }
            }
            if (peers.empty()) {
                peers.push_back(unit[(index + 1) % unit.size()]);
            }
            for (const int peer : peers) {
                send(unit[index], peer, bytes / static_cast<double>(peers.size()));
            }
        }
    }

    PlacedTasks& tasks_;
    const Collective& call_;
    std::span<const Endpoint> ends_;
    bool is_tree_;
    Messages messages_;
    double remote_hops_ = 0;
    double local_hops_ = 0;
    /// One channel's bytes in one step, before they are cut up.
    double chunk_ = 0;
};

Timeline all_to_all(PlacedTasks& tasks, const Collective& call, Memory memory) {
    Software software = tasks.software(Transport::nccl);
    software.network_efficiency = software.alltoall_efficiency;
    // Its ranks talk to each other directly, without the rings' and trees' chunks.
    software.rendezvous_overhead = 0;
    Messages messages{memory, nullptr, {.to_each = call.bytes}, call.groups};
    Exchange result = exchange(tasks, software, messages, false);
    result.spent[Limit::overhead] += software.call_overhead;
    Timeline timeline;
    timeline.add(std::move(messages), result, 1);
    return timeline;
}
} // namespace

Timeline time_nccl_call(PlacedTasks& tasks, const Collective& call, Memory memory, bool shares_fairly) {
    if (call.groups.size == 1) {
        return {};
    }
    if (call.operation == Operation::alltoall) {
        return all_to_all(tasks, call, memory);
    }
    const std::span<const Endpoint> ends = tasks.ends(memory).of_task;
    const ResourceGraph& graph = tasks.graph;
    const bool may_ring = call.algorithm != Algorithm::tree;
    const bool may_tree = call.algorithm != Algorithm::ring && call.operation == Operation::allreduce;
    Pipeline ring(tasks, call, memory, false);
    Pipeline tree(tasks, call, memory, true);
    for (int group = 0; group < call.groups.count(); ++group) {
        std::vector<UnitRanks> units =
            split_group(call.groups, group, [&](int task) { return graph.unit(ends[task]); });
        for (UnitRanks& unit : units) {
            std::ranges::stable_sort(unit, {}, [&](int task) {
                return std::tuple(graph.port(ends[task]).node, graph.port(ends[task]).adapter,
                                  graph.terminal(ends[task]).spot.device.value_or(0));
            });
        }
        if (may_ring) {
            ring.add(units);
        }
        if (may_tree) {
            tree.add(units);
        }
    }
    Timeline best = (may_ring ? ring : tree).time(shares_fairly);
    if (may_ring && may_tree) {
        Timeline other = tree.time(shares_fairly);
        return other.spent.seconds() < best.spent.seconds() ? std::move(other) : std::move(best);
    }
    return best;
}
} // namespace topomgr
