#pragma once
#include "topomgr/pattern.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace topomgr {
enum class Operation { allreduce, allgather, reduce_scatter, alltoall, broadcast };
inline constexpr std::array<std::string_view, 5> operation_names{"allreduce", "allgather", "reduce-scatter",
                                                                 "alltoall", "broadcast"};
/// `mpi` is the machine's own.
enum class Library { mpi, openmpi, mpich, nccl };
inline constexpr std::array<std::string_view, 4> library_names{"mpi", "openmpi", "mpich", "nccl"};

enum class Algorithm { ring, tree, doubling, halving, bruck, pairwise, linear, neighbours, knomial, scatter };
inline constexpr std::array<std::string_view, 10> algorithm_names{
    "ring", "tree", "doubling", "halving", "bruck", "pairwise", "linear", "neighbours", "knomial", "scatter"};

/// Where a rank's buffers are. One without a GPU has them on the host, unless they must be on a GPU.
enum class Memory { host, gpu, gpu_if_any };
inline constexpr std::array<std::string_view, 2> memory_names{"host", "gpu"};

/// Groups of `size` among `tasks` tasks, with no task in two. Unless they are listed, all tasks are in groups
/// whose members lie `stride` apart: the lines of a grid along one axis.
struct Groups {
    int tasks = 1;
    int size = 1;
    int stride = 1;
    /// One group's members after another's.
    std::shared_ptr<const std::vector<std::int32_t>> listed = {};

    /// Throws InputError unless the members are tasks, and fill whole groups.
    static Groups of(int tasks, int size, std::vector<std::int32_t> members);

    /// In all groups together.
    [[nodiscard]] int member_count() const { return listed ? static_cast<int>(listed->size()) : tasks; }
    [[nodiscard]] int count() const { return member_count() / size; }
    [[nodiscard]] int member(int group, int index) const {
        return listed ? (*listed)[group * size + index]
                      : (group / stride * size + index) * stride + group % stride;
    }
    [[nodiscard]] std::vector<std::int32_t> members(int group) const;
};

/// The same call in every group at once.
struct Collective {
    Operation operation = Operation::allreduce;
    Groups groups;
    /// The whole vector or, in an all-to-all, one pair's block.
    std::int64_t bytes = 1;
    /// Empty for bare messages, with none of a library's costs.
    std::optional<Library> library = {};
    /// Empty for the library's choice.
    std::optional<Algorithm> algorithm = {};
    /// With a chosen algorithm: it runs among nodes, and each node's ranks combine before and after.
    bool is_hierarchical = false;
};

struct Computation {
    int tasks = 1;
    double seconds = 0;
};

/// Phases that overlap form *strands*, each of which runs its own in turn.
enum class PhaseStart {
    /// When everything before it has ended.
    after_all,
    /// In the strand of the phase before.
    after_last,
    /// As a new strand, together with the first phase of the one before.
    beside
};

/// Work that is done `repeats` times in a row. The messages of a graph all start together.
struct Phase {
    std::variant<TaskGraph, Collective, Computation> work;
    std::int64_t repeats = 1;
    Memory memory = Memory::gpu_if_any;
    PhaseStart start = PhaseStart::after_all;
    /// For people: "halo", "tensor".
    std::string name = "messages";
    /// The bytes that a graph's weight of 1 is timed as.
    std::int64_t unit_bytes = 1;
};

/// The run of a program that traffic was recorded from.
struct RecordedRun {
    double seconds = 0;
    /// The most that a rank spent outside MPI, which no placement shortens.
    double computing_seconds = 0;
};

/// A graph whose weights are no sizes. It is timed as large messages, of 1 MiB for each unit.
Pattern without_sizes(const TaskGraph& graph);

/// Whether a pattern is all graphs, so that total() has just its messages.
TOPOMGR_API bool is_plain(const Pattern& pattern);
/// About how many ordered pairs total() would hold.
TOPOMGR_API std::int64_t pair_count(const Pattern& pattern);
/// What parse_pattern() reads as this collective or computation; empty for a graph. Listed groups are
/// written as so many consecutive ones.
std::string format_work(const Phase& phase);
} // namespace topomgr
