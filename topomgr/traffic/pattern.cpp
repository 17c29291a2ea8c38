#include "topomgr/pattern.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/traffic/algorithms.hpp"
#include "topomgr/traffic/phase.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

namespace topomgr {
namespace {
/// About 5 GB while they are sorted.
constexpr std::int64_t most_pairs = 1 << 27;
constexpr std::int64_t unsized_bytes = 1 << 20;
/// Above this, a mapper gets so many of each member's partners in an all-to-all.
constexpr std::int64_t most_mapped_pairs = 1 << 23;
constexpr int sampled_partners = 6;

int tasks_of(const Phase& phase) {
    if (const auto* graph = std::get_if<TaskGraph>(&phase.work)) {
        return graph->task_count();
    }
    const auto* call = std::get_if<Collective>(&phase.work);
    return call != nullptr ? call->groups.tasks : std::get<Computation>(phase.work).tasks;
}

Algorithm algorithm_to_count(const Collective& call) {
    return call.algorithm.value_or(algorithms_for(call.operation).front());
}

/// Phases' messages, added up.
class Sum {
public:
    Sum(const std::vector<Phase>& phases, bool samples) : samples_(samples) {
        for (const Phase& phase : phases) {
            const auto* graph = std::get_if<TaskGraph>(&phase.work);
            is_directed_ |=
                graph != nullptr ? graph->is_directed() : std::holds_alternative<Collective>(phase.work);
            is_counted_ |= graph != nullptr && !graph->message_counts().empty();
        }
        for (const Phase& phase : phases) {
            std::visit([&](const auto& work) { add(work, phase.repeats); }, phase.work);
        }
    }

    [[nodiscard]] TaskGraph among(const TaskGraph& tasks) const {
        TaskGraph total =
            (is_directed_ ? TaskGraph::from_sends : TaskGraph::from_edges)(tasks.task_count(), sends_);
        if (!tasks.loads().empty()) {
            total = total.with_loads({tasks.loads().begin(), tasks.loads().end()});
        }
        if (tasks.dimensions() > 0) {
            total = total.with_coordinates(tasks.dimensions(),
                                           {tasks.coordinates().begin(), tasks.coordinates().end()});
        }
        return is_counted_ ? total.with_message_counts(counts_) : total;
    }

private:
    void add(const Edge& send, std::int64_t messages, std::int64_t repeats) {
        sends_.push_back({send.from, send.to, checked_multiply(send.weight, repeats, "the total traffic")});
        if (is_counted_) {
            counts_.push_back({send.from, send.to, checked_multiply(messages, repeats, "the messages")});
        }
    }

    void add(const TaskGraph& graph, std::int64_t repeats) {
        const Adjacency& rows = graph.adjacency();
        const auto counts = graph.message_counts();
        for (int task = 0; task < graph.task_count(); ++task) {
            for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
                if ((is_directed_ || rows.neighbours[arc] > task) && graph.sent()[arc] > 0) {
                    add({task, rows.neighbours[arc], graph.sent()[arc]}, counts.empty() ? 1 : counts[arc],
                        repeats);
                }
            }
        }
    }

    void add(const Collective& call, std::int64_t repeats) {
        const Groups& groups = call.groups;
        for (const Round& round :
             rounds_of(call.operation, algorithm_to_count(call), groups.size, call.bytes)) {
            const std::int64_t times = checked_multiply(repeats, round.repeats, "the repeats");
            for (const Edge& send : in_all_groups(round.sends, groups)) {
                add(send, 1, times);
            }
            if (round.to_each > 0) {
                add_all_pairs(groups, round.to_each, times);
            }
        }
    }

    void add(const Computation& /*work*/, std::int64_t /*repeats*/) {}

    void add_all_pairs(const Groups& groups, std::int64_t bytes, std::int64_t repeats) {
        const int others = groups.size - 1;
        // Small groups stay whole, so that they can be seen to belong in one node.
        constexpr int small_group = 32;
        const int partners = samples_ && others > small_group ? sampled_partners : others;
        const std::int64_t weight = checked_multiply(bytes, others / partners, "the total traffic");
        for (int partner = 0; partner < partners; ++partner) {
            // Evenly spaced distances would split the group into classes that never meet.
            const int span = others / partners;
            const int distance =
                1 + partner * span + static_cast<int>(partner * std::int64_t{2654435761} % span);
            for (int group = 0; group < groups.count(); ++group) {
                for (int index = 0; index < groups.size; ++index) {
                    add({groups.member(group, index), groups.member(group, (index + distance) % groups.size),
                         weight},
                        1, repeats);
                }
            }
        }
    }

    bool samples_;
    bool is_directed_ = false;
    bool is_counted_ = false;
    std::vector<Edge> sends_;
    std::vector<Edge> counts_;
};

/// Weights of 1 or 2 and none that is large, with no direction and no counts.
bool is_bare(const TaskGraph& graph) {
    constexpr int largest_bare_weight = 1000;
    const std::vector<std::int64_t>& weights = graph.adjacency().weights;
    return !graph.is_directed() && graph.message_counts().empty() && !weights.empty() &&
           std::ranges::min(weights) <= 2 && std::ranges::max(weights) <= largest_bare_weight;
}

const TaskGraph* only_graph(const std::vector<Phase>& phases) {
    return phases.size() == 1 && phases[0].repeats == 1 ? std::get_if<TaskGraph>(&phases[0].work) : nullptr;
}

TaskGraph tasks_in(const std::vector<Phase>& phases) {
    if (phases.empty()) {
        fail("a pattern needs at least one phase");
    }
    const int tasks = tasks_of(phases.front());
    for (const Phase& phase : phases) {
        if (tasks_of(phase) != tasks || phase.repeats < 1) {
            fail("every phase needs the first one's {} tasks and at least 1 repeat; found {} and {}", tasks,
                 tasks_of(phase), phase.repeats);
        }
    }
    return only_graph(phases) != nullptr ? *only_graph(phases) : TaskGraph::from_edges(tasks, {});
}
} // namespace

struct Pattern::Shared {
    explicit Shared(std::vector<Phase> all) : phases(std::move(all)) {}

    std::vector<Phase> phases;
    std::mutex mutex;
    /// Whole, and sampled.
    std::array<std::optional<TaskGraph>, 2> sums;
};

Pattern::Pattern(const TaskGraph& traffic)
    : Pattern(std::vector<Phase>{{.work = traffic, .unit_bytes = is_bare(traffic) ? unsized_bytes : 1}}) {}

Pattern::Pattern(std::vector<Phase> phases)
    : tasks_(tasks_in(phases)), shared_(std::make_shared<Shared>(std::move(phases))) {}

const std::vector<Phase>& Pattern::phases() const {
    return shared_->phases;
}

const TaskGraph& Pattern::total() const {
    within_limit(is_plain(*this) ? 0 : pair_count(*this), most_pairs, "pairs to list one by one");
    return sum(false);
}

const TaskGraph& Pattern::guide() const {
    const bool samples = !is_plain(*this) && pair_count(*this) > most_mapped_pairs;
    within_limit(samples ? task_count() : 0, most_pairs / 32, "tasks to map");
    return sum(samples);
}

const TaskGraph& Pattern::sum(bool samples) const {
    if (only_graph(phases()) != nullptr) {
        return tasks_;
    }
    const std::lock_guard lock(shared_->mutex);
    std::optional<TaskGraph>& known = shared_->sums[int{samples}];
    return known ? *known : known.emplace(Sum(phases(), samples).among(tasks_));
}

Pattern Pattern::with_tasks(const std::function<TaskGraph(const TaskGraph&)>& change) const {
    Pattern copy = *this;
    copy.tasks_ = change(tasks_);
    copy.shared_ = std::make_shared<Shared>(phases());
    for (Phase& phase : copy.shared_->phases) {
        if (auto* graph = std::get_if<TaskGraph>(&phase.work);
            graph != nullptr && copy.task_count() != task_count()) {
            *graph = graph->with_task_count(copy.task_count());
        }
    }
    return copy;
}

Pattern Pattern::of_run(const RecordedRun& run) const {
    Pattern copy = *this;
    copy.run_ = std::make_shared<const RecordedRun>(run);
    return copy;
}

Groups Groups::of(int tasks, int size, std::vector<std::int32_t> members) {
    if (members.empty() || std::ssize(members) % size != 0 || std::ranges::min(members) < 0 ||
        std::ranges::max(members) >= tasks) {
        fail("{} members do not make groups of {} among {} tasks", members.size(), size, tasks);
    }
    return {tasks, size, 1, std::make_shared<const std::vector<std::int32_t>>(std::move(members))};
}

std::vector<std::int32_t> Groups::members(int group) const {
    std::vector<std::int32_t> all(size);
    for (int index = 0; index < size; ++index) {
        all[index] = member(group, index);
    }
    return all;
}

Pattern without_sizes(const TaskGraph& graph) {
    return Pattern({{.work = graph, .unit_bytes = unsized_bytes}});
}

bool is_plain(const Pattern& pattern) {
    return std::ranges::none_of(
        pattern.phases(), [](const Phase& phase) { return std::holds_alternative<Collective>(phase.work); });
}

std::int64_t pair_count(const Pattern& pattern) {
    std::int64_t pairs = 0;
    for (const Phase& phase : pattern.phases()) {
        if (const auto* graph = std::get_if<TaskGraph>(&phase.work)) {
            pairs += 2 * graph->edge_count();
        } else if (const auto* call = std::get_if<Collective>(&phase.work)) {
            const Algorithm algorithm = algorithm_to_count(*call);
            const bool is_direct = algorithm == Algorithm::pairwise ||
                                   (algorithm == Algorithm::linear && call->operation == Operation::alltoall);
            const std::int64_t rounds =
                algorithm == Algorithm::ring ? 2 : 2 * std::bit_width(unsigned(call->groups.size));
            pairs += std::min(call->groups.member_count() * (is_direct ? call->groups.size - 1 : rounds),
                              most_pairs + 1);
        }
    }
    return pairs;
}
} // namespace topomgr
