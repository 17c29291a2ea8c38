#include "topomgr/scoring/timeline.hpp"
#include "topomgr/traffic/mpi_choices.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>

namespace topomgr {
namespace {
using Sends = std::vector<std::tuple<int, int, std::int64_t>>;
using Members = std::vector<std::int32_t>;

/// Rounds that several sets of tasks go through side by side.
class Stage {
public:
    std::vector<Round> rounds;

    /// make(members, bytes) gives one set's rounds.
    explicit Stage(std::function<std::vector<Round>(int, std::int64_t)> make) : make_(std::move(make)) {}

    void add(const Members& members, std::int64_t bytes) {
        const auto [known, is_new] = made_.try_emplace({members.size(), bytes});
        if (is_new) {
            known->second = make_(static_cast<int>(members.size()), bytes);
        }
        rounds.resize(std::max(rounds.size(), known->second.size()));
        for (std::size_t index = 0; index < known->second.size(); ++index) {
            const Round& own = known->second[index];
            Round& joint = rounds[index];
            for (const Edge& send : own.sends) {
                joint.sends.push_back({members[send.from], members[send.to], send.weight});
            }
            joint.repeats = std::max(joint.repeats, own.repeats);
            joint.reduced = std::max(joint.reduced, own.reduced);
        }
    }

private:
    std::function<std::vector<Round>(int, std::int64_t)> make_;
    std::map<std::pair<std::size_t, std::int64_t>, std::vector<Round>> made_;
};

class MpiCall {
public:
    MpiCall(PlacedTasks& tasks, const Collective& call, Memory memory, bool shares_fairly)
        : tasks_(tasks), call_(call), memory_(memory), shares_fairly_(shares_fairly),
          is_on_gpus_(tasks.ends(memory).are_on_gpus),
          software_(tasks.software(is_on_gpus_ ? Transport::gpu : Transport::host)),
          is_openmpi_(call.library == Library::openmpi ||
                      (call.library == Library::mpi && tasks.graph.model().value("openmpi") == 1)) {}

    Timeline run() {
        const auto bytes = static_cast<double>(call_.bytes);
        if (call_.library && call_.groups.size > 1) {
            const bool sums =
                call_.operation == Operation::allreduce || call_.operation == Operation::reduce_scatter;
            software_.network_efficiency = call_.operation == Operation::alltoall
                                               ? software_.alltoall_efficiency
                                           : sums ? software_.allreduce_efficiency
                                                  : 1;
            timeline_.spent[Limit::overhead] += software_.call_overhead;
            timeline_.spent[Limit::node] +=
                sums && bytes > software_.scratch_bytes ? bytes / software_.scratch_bandwidth : 0;
        }
        if (call_.algorithm ? call_.is_hierarchical
                            : !is_openmpi_ && mpich_goes_by_node(call_.operation, call_.bytes)) {
            run_by_node();
        } else {
            for (Round& round : chosen_rounds(call_.groups.size, call_.bytes)) {
                round.sends = in_all_groups(round.sends, call_.groups);
                run(std::move(round));
            }
        }
        return std::move(timeline_);
    }

private:
    [[nodiscard]] bool sums_on_gpus() const {
        return is_on_gpus_ && static_cast<double>(call_.bytes) > software_.staging_bytes;
    }

    [[nodiscard]] std::vector<Round> chosen_rounds(int members, std::int64_t bytes) const {
        const Algorithm algorithm =
            call_.algorithm  ? *call_.algorithm
            : !call_.library ? Algorithm::linear
            : is_openmpi_    ? openmpi_choice(call_.operation, members, bytes)
                             : mpich_choice(call_.operation, members, bytes, software_.doubling_bytes);
        return rounds_of(call_.operation, algorithm, members, bytes);
    }

    void run(Round round) {
        const auto repeats = static_cast<double>(round.repeats);
        timeline_.spent[Limit::overhead] +=
            repeats * static_cast<double>(round.packed) * software_.block_overhead;
        if (round.reduced > 0) {
            timeline_.spent[Limit::overhead] += sums_on_gpus() ? repeats * software_.reduce_overhead : 0;
            timeline_.spent[Limit::node] +=
                repeats * static_cast<double>(round.reduced) / software_.reduce_bandwidth;
        }
        Messages messages{memory_, nullptr, std::move(round), call_.groups};
        // Gathering repeats the messages of halving, in the opposite order.
        const bool reduces = messages.round.reduced > 0;
        Sends sends;
        if (reduces || !earlier_.empty()) {
            for (const Edge& send : messages.round.sends) {
                sends.emplace_back(send.from, send.to, send.weight);
            }
            std::ranges::sort(sends);
        }
        if (!earlier_.empty() && !sends.empty() && earlier_.back().first == sends) {
            timeline_.add(std::move(messages), earlier_.back().second, repeats);
            earlier_.pop_back();
            return;
        }
        Exchange result = exchange(tasks_, software_, messages, shares_fairly_);
        timeline_.add(std::move(messages), result, repeats);
        if (reduces) {
            earlier_.emplace_back(std::move(sends), std::move(result));
        }
    }

    /// A node's first rank acts for it. Where GPUs do the sums, each rank acts for a part of the vector
    /// instead, so that all adapters are used.
    void run_by_node() {
        const Operation operation = call_.operation;
        const auto stage_of = [](Operation kind, Algorithm algorithm) {
            return Stage(
                [=](int members, std::int64_t bytes) { return rounds_of(kind, algorithm, members, bytes); });
        };
        Stage reduce(reduce_rounds);
        Stage scatter = stage_of(Operation::reduce_scatter, Algorithm::halving);
        Stage among_nodes([&](int members, std::int64_t bytes) { return chosen_rounds(members, bytes); });
        Stage gather = stage_of(Operation::allgather, Algorithm::doubling);
        Stage broadcast = stage_of(Operation::broadcast, Algorithm::tree);
        const auto node_of = [&](int task) {
            return tasks_.allocation.node_of(tasks_.mapping.slot_of(task));
        };
        std::size_t most_nodes = 1;
        for (int group = 0; group < call_.groups.count(); ++group) {
            const std::vector<Members> nodes = split_group(call_.groups, group, node_of);
            most_nodes = std::max(most_nodes, nodes.size());
            const bool in_parts =
                operation == Operation::allreduce && sums_on_gpus() &&
                std::ranges::all_of(nodes, [&](const Members& on) { return on.size() == nodes[0].size(); });
            for (const Members& on : nodes) {
                if (operation == Operation::allreduce) {
                    (in_parts ? scatter : reduce).add(on, call_.bytes);
                }
                (in_parts ? gather : broadcast).add(on, call_.bytes);
            }
            const std::int64_t parts = in_parts ? std::ssize(nodes[0]) : 1;
            for (int part = 0; part < parts; ++part) {
                Members leaders;
                for (const Members& on : nodes) {
                    leaders.push_back(on[part]);
                }
                among_nodes.add(leaders, part_of(call_.bytes, parts));
            }
        }
        if (operation == Operation::allreduce) {
            timeline_.spent[Limit::node] +=
                std::log2(most_nodes) * static_cast<double>(call_.bytes) / software_.round_bandwidth;
        }
        for (Stage* stage : {&reduce, &scatter, &among_nodes, &gather, &broadcast}) {
            for (Round& round : stage->rounds) {
                run(std::move(round));
            }
        }
    }

    PlacedTasks& tasks_;
    const Collective& call_;
    Memory memory_;
    bool shares_fairly_;
    bool is_on_gpus_;
    Software software_;
    bool is_openmpi_;
    Timeline timeline_;
    /// The rounds of summing that have not been met again.
    std::vector<std::pair<Sends, Exchange>> earlier_;
};
} // namespace

Timeline time_mpi_call(PlacedTasks& tasks, const Collective& call, Memory memory, bool shares_fairly) {
    return MpiCall(tasks, call, memory, shares_fairly).run();
}
} // namespace topomgr
