#include "topomgr/pattern.hpp"

#include "topomgr/stencil.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/spec.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/traffic/stencil_axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace topomgr {
namespace {
using Phases = std::vector<Phase>;

/// In all phases together. An all-to-all, whose size is easily underestimated, reaches it at 11,586 tasks.
constexpr std::int64_t most_messages = 1 << 27;

struct Request {
    Spec& spec;
    std::vector<int> extents;
    int tasks;
    std::int64_t bytes;

    /// Call it once the pattern's keys are read, and before building anything. A task that is silent in a
    /// phase takes memory too, so it counts as a message.
    void admit(std::int64_t messages_per_task) const {
        spec.require_all_read();
        within_limit(tasks * messages_per_task, most_messages, "messages");
    }

    [[nodiscard]] int tree_depth() const { return std::bit_width(unsigned(tasks - 1)); }

    /// Every task sends to partner(task), unless that is negative.
    template <class Partner>
    [[nodiscard]] Phase one_each(Partner partner) const {
        std::vector<Edge> sends;
        for (int task = 0; task < tasks; ++task) {
            if (const int to = partner(task); to >= 0) {
                sends.push_back({task, to, bytes});
            }
        }
        return {TaskGraph::from_sends(tasks, sends)};
    }

    /// Among the `group` tasks that lie `stride` apart.
    [[nodiscard]] Phase all_to_all(int group, int stride) const {
        std::vector<Edge> sends;
        sends.reserve(std::size_t(tasks) * (group - 1));
        for (int task = 0; task < tasks; ++task) {
            const int own = task / stride % group;
            for (int other = 1; other < group; ++other) {
                sends.push_back({task, task + ((own + other) % group - own) * stride, bytes});
            }
        }
        return {TaskGraph::from_sends(tasks, sends)};
    }
};

std::int64_t read_count(Spec& spec, const std::string& key) {
    const std::string text = spec.text(key).value_or("1");
    const auto number = to_whole_number(text);
    if (!number || *number < 1) {
        fail("{} takes a whole number of at least 1, found {}", key, quoted(text));
    }
    return *number;
}

Phases halo(const Request& request) {
    const std::vector<bool> periodic = request.spec.flags("wrap", request.extents.size(), true);
    request.spec.require_all_read();
    std::vector<StencilAxis> axes;
    for (const int extent : request.extents) {
        axes.push_back({extent, periodic[axes.size()], request.bytes});
    }
    return {{make_stencil(axes)}};
}

Phases shift(const Request& request) {
    const int by = static_cast<int>(read_count(request.spec, "by") % request.tasks);
    request.admit(1);
    return {request.one_each([&](int task) { return (task + by) % request.tasks; })};
}

Phases transpose(const Request& request) {
    if (request.extents.size() != 2) {
        fail("a transpose needs rows and columns, as in transpose:16x16");
    }
    request.admit(1);
    const int rows = request.extents[0];
    const int columns = request.extents[1];
    return {request.one_each([&](int task) { return task % columns * rows + task / columns; })};
}

Phases pencils(const Request& request) {
    request.admit(std::accumulate(request.extents.begin(), request.extents.end(), std::int64_t{0}) -
                  std::ssize(request.extents));
    Phases phases;
    int stride = request.tasks;
    for (const int extent : request.extents) {
        stride /= extent;
        phases.push_back(request.all_to_all(extent, stride));
    }
    return phases;
}

Phases all_to_all(const Request& request) {
    request.admit(request.tasks - 1);
    return {request.all_to_all(request.tasks, 1)};
}

Phases ring(const Request& request) {
    request.admit(1);
    Request step = request;
    step.bytes = (request.bytes - 1) / request.tasks + 1;
    Phase phase = step.one_each([&](int task) { return (task + 1) % request.tasks; });
    phase.repeats = std::max(1, 2 * (request.tasks - 1));
    return {phase};
}

Phases broadcast(const Request& request) {
    request.admit(request.tree_depth());
    Phases phases;
    for (int gap = static_cast<int>(std::bit_floor(unsigned(request.tasks - 1))); gap > 0; gap /= 2) {
        phases.push_back(request.one_each(
            [&](int task) { return task % (2 * gap) == 0 && task + gap < request.tasks ? task + gap : -1; }));
    }
    return phases;
}

Phases tree(const Request& request) {
    request.admit(2 * request.tree_depth());
    Phases phases;
    for (int gap = 1; gap < request.tasks; gap *= 2) {
        phases.push_back(
            request.one_each([&](int task) { return task % (2 * gap) == gap ? task - gap : -1; }));
    }
    for (Phase& phase : broadcast(request)) {
        phases.push_back(std::move(phase));
    }
    return phases;
}

/// Tasks beyond the largest power of two hand their vector in first, and get the result last.
Phases doubling(const Request& request) {
    request.admit(request.tree_depth() + 1);
    const int core = static_cast<int>(std::bit_floor(unsigned(request.tasks)));
    const int extra = request.tasks - core;
    Phases phases;
    if (extra > 0) {
        phases.push_back(request.one_each([&](int task) { return task - core; }));
    }
    for (int bit = 1; bit < core; bit *= 2) {
        phases.push_back(request.one_each([&](int task) { return task < core ? task ^ bit : -1; }));
    }
    if (extra > 0) {
        phases.push_back(request.one_each([&](int task) { return task < extra ? task + core : -1; }));
    }
    return phases;
}

constexpr std::array<std::pair<std::string_view, Phases (*)(const Request&)>, 9> makers{{
    {"halo", halo},
    {"shift", shift},
    {"transpose", transpose},
    {"pencils", pencils},
    {"alltoall", all_to_all},
    {"ring", ring},
    {"tree", tree},
    {"broadcast", broadcast},
    {"doubling", doubling},
}};

TaskGraph add_up(const Phases& phases) {
    if (phases.empty()) {
        fail("a pattern needs at least one phase");
    }
    const int tasks = phases.front().traffic.task_count();
    if (phases.size() == 1 && phases.front().repeats == 1) {
        return phases.front().traffic;
    }
    const bool is_directed =
        std::ranges::any_of(phases, [](const Phase& phase) { return phase.traffic.is_directed(); });
    const bool is_counted = std::ranges::any_of(
        phases, [](const Phase& phase) { return !phase.traffic.message_counts().empty(); });
    std::vector<Edge> sends;
    std::vector<Edge> counts;
    for (const auto& [traffic, repeats] : phases) {
        if (traffic.task_count() != tasks || repeats < 1) {
            fail("every phase needs the first one's {} tasks and at least 1 repeat; found {} and {}", tasks,
                 traffic.task_count(), repeats);
        }
        const Adjacency& rows = traffic.adjacency();
        for (int task = 0; task < tasks; ++task) {
            for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
                const int other = rows.neighbours[arc];
                if ((!is_directed && other < task) || traffic.sent()[arc] == 0) {
                    continue;
                }
                sends.push_back(
                    {task, other, checked_multiply(traffic.sent()[arc], repeats, "the total traffic")});
                if (is_counted) {
                    const auto known = traffic.message_counts();
                    counts.push_back(
                        {task, other,
                         checked_multiply(known.empty() ? 1 : known[arc], repeats, "the messages")});
                }
            }
        }
    }
    const TaskGraph total = (is_directed ? TaskGraph::from_sends : TaskGraph::from_edges)(tasks, sends);
    return is_counted ? total.with_message_counts(counts) : total;
}
} // namespace

Pattern::Pattern(TaskGraph traffic) : phases_{{traffic}}, total_(std::move(traffic)) {}

Pattern::Pattern(std::vector<Phase> phases) : phases_(std::move(phases)), total_(add_up(phases_)) {}

Pattern Pattern::with_tasks(const std::function<TaskGraph(const TaskGraph&)>& change) const {
    Pattern copy = *this;
    copy.total_ = change(total_);
    if (copy.total_.task_count() != total_.task_count()) {
        for (Phase& phase : copy.phases_) {
            phase.traffic = phase.traffic.with_task_count(copy.total_.task_count());
        }
    }
    return copy;
}

static std::vector<std::string> pattern_names() {
    std::vector<std::string> names;
    for (const auto& maker : makers) {
        names.emplace_back(maker.first);
    }
    return names;
}

Pattern parse_pattern(std::string_view text) {
    return in_context("pattern " + quoted(text), [&] {
        const std::size_t colon = text.find(':');
        const std::string name = lower_case(trim(text.substr(0, colon)));
        const auto* maker =
            std::ranges::find_if(makers, [&](const auto& entry) { return entry.first == name; });
        if (maker == makers.end() || colon == std::string_view::npos) {
            fail("expected NAME:SHAPE, as in halo:8x8x8,bytes=4096; the names are {}",
                 fmt::join(pattern_names(), ", "));
        }
        Spec spec(text.substr(colon + 1));
        const std::vector<int> extents = parse_extents(spec.shape());
        const Request request{spec, extents, product_within_limit(extents, limits::ranks, "tasks"),
                              read_count(spec, "bytes")};
        Phases phases = maker->second(request);
        return phases.empty() ? Pattern(TaskGraph::from_sends(request.tasks, {}))
                              : Pattern(std::move(phases));
    });
}
} // namespace topomgr
