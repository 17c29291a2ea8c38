#include "topomgr/pattern.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/spec.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/traffic/algorithms.hpp"
#include "topomgr/traffic/stencil_axes.hpp"
#include "topomgr/traffic/training.hpp"

#include <algorithm>
#include <bit>
#include <fmt/ranges.h>
#include <numeric>

namespace topomgr {
namespace {
using Phases = std::vector<Phase>;

/// In all rounds together. An all-to-all is never listed, so it has no such limit.
constexpr std::int64_t most_messages = 1 << 27;

struct Request {
    Spec& spec;
    std::vector<int> extents;
    int tasks;

    /// Call it once the pattern's keys are read, and before building anything. A task that is silent in a
    /// phase takes memory too, so it counts as a message.
    void admit(std::int64_t messages_per_task) const {
        spec.require_all_read();
        within_limit(tasks * messages_per_task, most_messages, "messages");
    }

    [[nodiscard]] std::int64_t bytes() const { return spec.count("bytes", 1, INT64_MAX); }

    [[nodiscard]] std::vector<std::int64_t> bytes_per_axis() const {
        const std::string text = lower_case(spec.text("bytes").value_or("1"));
        std::vector<std::int64_t> sizes;
        for (const std::string_view piece : split(text, 'x')) {
            sizes.push_back(to_whole_number(piece).value_or(0));
        }
        sizes.resize(sizes.size() == 1 ? extents.size() : sizes.size(), sizes.front());
        if (sizes.size() != extents.size() || std::ranges::min(sizes) < 1) {
            fail("bytes takes a whole number of at least 1, or one for each axis; found {}", quoted(text));
        }
        return sizes;
    }

    [[nodiscard]] Groups lines_along(std::size_t axis) const {
        return {
            tasks, extents[axis],
            std::accumulate(extents.begin() + std::ptrdiff_t(axis) + 1, extents.end(), 1, std::multiplies())};
    }

    /// All tasks, or the lines along the axis that the spec names.
    [[nodiscard]] Groups groups() const {
        const auto along = spec.text("along");
        if (!along && extents.size() > 1) {
            fail("say which axis of {} the groups lie along, as in along=x, or give {} for one group",
                 spec.shape(), tasks);
        }
        const std::string name = lower_case(along.value_or("0"));
        const std::size_t letter = name.size() == 1 ? std::string_view("xyz").find(name) : name.npos;
        const std::int64_t axis = to_integer(name).value_or(static_cast<std::int64_t>(letter));
        if (axis < 0 || axis >= std::ssize(extents)) {
            fail("along takes an axis from 0 to {}, or x, y and z for the first three; found {}",
                 extents.size() - 1, quoted(name));
        }
        return lines_along(axis);
    }

    [[nodiscard]] std::optional<Library> library() const {
        const auto index = spec.choice("library", library_names);
        return index ? std::optional(Library(*index)) : std::nullopt;
    }

    /// A phase for each of make(members, bytes), in every group.
    template <class Make>
    [[nodiscard]] Phases in_rounds(const Groups& groups, std::int64_t bytes, Make make) const {
        admit(2 * std::int64_t{std::bit_width(unsigned(groups.size - 1))});
        Phases phases;
        for (const Round& round : make(groups.size, bytes)) {
            phases.push_back(
                {TaskGraph::from_sends(tasks, in_all_groups(round.sends, groups)), round.repeats});
        }
        return phases;
    }

    [[nodiscard]] Phase shifted(const Groups& groups, std::int64_t by, std::int64_t bytes) const {
        admit(1);
        std::vector<Edge> sends(groups.size);
        for (int index = 0; index < groups.size; ++index) {
            sends[index] = {index, static_cast<int>((index + by % groups.size) % groups.size), bytes};
        }
        return {TaskGraph::from_sends(tasks, in_all_groups(sends, groups))};
    }
};

Phases halo(const Request& request) {
    const bool has_sizes = Spec(request.spec).text("bytes").has_value();
    const std::vector<std::int64_t> bytes = request.bytes_per_axis();
    const std::vector<bool> periodic = request.spec.flags("wrap", request.extents.size(), true);
    request.spec.require_all_read();
    std::vector<StencilAxis> axes;
    for (const int extent : request.extents) {
        axes.push_back({extent, periodic[axes.size()], bytes[axes.size()]});
    }
    return has_sizes ? Phases{{make_stencil(axes)}} : without_sizes(make_stencil(axes)).phases();
}

Phases shift(const Request& request) {
    const Groups groups = request.groups();
    const std::int64_t by = request.spec.count("by", 1, INT64_MAX);
    return {request.shifted(groups, by, request.bytes())};
}

Phases transpose(const Request& request) {
    if (request.extents.size() != 2) {
        fail("a transpose needs rows and columns, as in transpose:16x16");
    }
    const std::int64_t bytes = request.bytes();
    request.admit(1);
    std::vector<Edge> sends(request.tasks);
    for (int task = 0; task < request.tasks; ++task) {
        sends[task] = {task, task % request.extents[1] * request.extents[0] + task / request.extents[1],
                       bytes};
    }
    return {{TaskGraph::from_sends(request.tasks, sends)}};
}

Phases pencils(const Request& request) {
    const std::optional<Library> library = request.library();
    Phases phases;
    for (const std::int64_t bytes : request.bytes_per_axis()) {
        phases.push_back(
            {Collective{Operation::alltoall, request.lines_along(phases.size()), bytes, library}});
    }
    request.admit(1);
    return phases;
}

Phases ring(const Request& request) {
    const Groups groups = request.groups();
    Phase phase = request.shifted(groups, 1, part_of(request.bytes(), groups.size));
    phase.repeats = std::max(1, 2 * (groups.size - 1));
    return {phase};
}

Phases tree(const Request& request) {
    const Groups groups = request.groups();
    return request.in_rounds(groups, request.bytes(), [](int members, std::int64_t bytes) {
        return rounds_of(Operation::allreduce, Algorithm::tree, members, bytes);
    });
}

Phases recursive_doubling(const Request& request) {
    const Groups groups = request.groups();
    return request.in_rounds(groups, request.bytes(), textbook_doubling);
}

Phases collective(Operation operation, const Request& request) {
    Collective call{operation, request.groups(), request.bytes(), request.library()};
    std::vector<std::string_view> names;
    for (const Algorithm algorithm : algorithms_for(operation)) {
        names.push_back(algorithm_names[int(algorithm)]);
    }
    if (const auto index = request.spec.choice("algorithm", names)) {
        call.algorithm = algorithms_for(operation)[*index];
    }
    call.is_hierarchical = request.spec.flags("hierarchical", 1, false)[0];
    if (call.is_hierarchical && (!call.algorithm || call.library == Library::nccl ||
                                 (operation != Operation::allreduce && operation != Operation::broadcast))) {
        fail("hierarchical=1 is for MPI's allreduce or broadcast with an algorithm");
    }
    if (call.library == Library::nccl && call.algorithm && call.algorithm != Algorithm::ring &&
        (operation != Operation::allreduce || call.algorithm != Algorithm::tree)) {
        fail("NCCL's algorithm is ring or, for allreduce, tree");
    }
    if (!call.library && !call.algorithm && operation == Operation::broadcast) {
        return request.in_rounds(call.groups, call.bytes, [](int members, std::int64_t bytes) {
            return rounds_of(Operation::broadcast, Algorithm::tree, members, bytes);
        });
    }
    if (!call.library && (call.algorithm || operation != Operation::alltoall)) {
        call.library = Library::mpi;
    }
    request.admit(call.library ? 2 * std::int64_t{std::bit_width(unsigned(call.groups.size - 1))} : 1);
    return {{call}};
}

Phases training(const Request& request) {
    if (request.extents.size() != 1) {
        fail("give the number of ranks, as in training:512,tp=8,pp=4");
    }
    within_limit(request.tasks, most_messages / 64, "ranks");
    return training_step(request.tasks, request.library().value_or(Library::nccl), request.spec);
}

Phases compute(const Request& request) {
    constexpr double longest = 1e9;
    const double seconds = request.spec.per_axis("seconds", 1, -1)[0];
    if (seconds < 0 || seconds > longest) {
        fail("give seconds from 0 to {}, as in compute:64,seconds=0.01", longest);
    }
    request.admit(1);
    return {{Computation{request.tasks, seconds}}};
}

constexpr auto makers = std::to_array<std::pair<std::string_view, Phases (*)(const Request&)>>({
    {"halo", halo},
    {"shift", shift},
    {"transpose", transpose},
    {"pencils", pencils},
    {"ring", ring},
    {"tree", tree},
    {"doubling", recursive_doubling},
    {"training", training},
    {"compute", compute},
});

Phases parse_phases(std::string_view text) {
    const std::size_t colon = text.find(':');
    const std::string name = lower_case(trim(text.substr(0, colon)));
    std::vector<std::string_view> names;
    for (const auto& maker : makers) {
        names.push_back(maker.first);
    }
    names.insert(names.end(), operation_names.begin(), operation_names.end());
    const std::size_t index = std::ranges::find(names, name) - names.begin();
    if (index == names.size() || colon == std::string_view::npos) {
        fail("expected NAME:SHAPE, as in halo:8x8x8,bytes=4096; the names are {}", fmt::join(names, ", "));
    }
    Spec spec(text.substr(colon + 1));
    const std::vector<int> extents = parse_extents(spec.shape());
    const Request request{spec, extents, product_within_limit(extents, limits::ranks, "tasks")};
    const auto memory = Memory(spec.choice("memory", memory_names).value_or(int(Memory::gpu_if_any)));
    const bool overlaps = spec.flags("overlap", 1, false)[0];
    const std::int64_t repeats = spec.count("repeats", 1);

    Phases phases = index < makers.size() ? makers[index].second(request)
                                          : collective(Operation(index - makers.size()), request);
    if (phases.empty()) {
        phases.push_back({TaskGraph::from_sends(request.tasks, {})});
    }
    for (Phase& phase : phases) {
        phase.repeats = checked_multiply(phase.repeats, repeats, "the repeats");
        phase.memory = memory;
        phase.start = &phase != phases.data() ? PhaseStart::after_last
                      : overlaps              ? PhaseStart::beside
                                              : PhaseStart::after_all;
        phase.name = phase.name == Phase{phase.work}.name ? name : phase.name;
    }
    return phases;
}
} // namespace

Pattern parse_pattern(std::string_view text) {
    constexpr int most_patterns = 1024;
    // No key or value has a colon.
    std::vector<std::string> parts;
    for (const std::string_view piece : split(text, ',')) {
        if (parts.empty() || piece.find(':') != piece.npos) {
            parts.emplace_back(piece);
        } else {
            parts.back().append(",").append(piece);
        }
    }
    within_limit(std::ssize(parts), most_patterns, "patterns");
    Phases phases;
    for (const std::string& part : parts) {
        in_context("pattern " + quoted(part), [&] {
            const bool is_first = phases.empty();
            std::ranges::move(parse_phases(part), std::back_inserter(phases));
            if (is_first && phases.front().start == PhaseStart::beside) {
                fail("overlap=1 runs a pattern beside the one before it, and this is the first");
            }
        });
    }
    return in_context("pattern " + quoted(text), [&] { return Pattern(std::move(phases)); });
}

std::string format_work(const Phase& phase) {
    if (const auto* work = std::get_if<Computation>(&phase.work)) {
        return fmt::format("compute:{},seconds={}", work->tasks, work->seconds);
    }
    const auto* call = std::get_if<Collective>(&phase.work);
    if (call == nullptr) {
        return {};
    }
    const Groups& groups = call->groups;
    std::string text = fmt::format("{}:{}x{}x{},along=1,bytes={},hierarchical={:d}",
                                   operation_names[int(call->operation)], groups.count() / groups.stride,
                                   groups.size, groups.stride, call->bytes, call->is_hierarchical);
    text += call->library ? fmt::format(",library={}", library_names[int(*call->library)]) : "";
    return call->algorithm ? fmt::format("{},algorithm={}", text, algorithm_names[int(*call->algorithm)])
                           : text;
}
} // namespace topomgr
