#pragma once
#include "topomgr/traffic/phase.hpp"

#include <cstdint>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace topomgr {
/// So many messages or calls, and their bytes together.
struct Volume {
    std::int64_t count = 0;
    std::int64_t bytes = 0;

    /// Throws InputError on overflow.
    Volume& operator+=(const Volume& more);
};

/// Gathers what a program's ranks did, in any order, and turns it into phases. Whatever the tool that watched
/// them, its reader fills one of these. Ranks are checked by the caller.
class Recording {
public:
    using GroupId = std::int64_t;

    Recording(int ranks, Library library) : ranks_(ranks), library_(library) {}

    void add_messages(int phase, int from, int to, Volume volume);
    /// Members are ordered by `index`, which may leave gaps.
    void add_member(GroupId group, int index, int rank);
    /// Calls of about one size, whose bytes are as in Collective. Any number of members may tell of the same
    /// calls, but of an MPI broadcast only its root.
    void add_calls(int phase, Operation operation, GroupId group, int rank, Volume volume);
    /// Likewise, for reductions to the member `root`.
    void add_reductions(int phase, GroupId group, int root, Volume volume);

    /// For each of the program's phases, its messages and then its collectives.
    [[nodiscard]] Pattern pattern() const;

private:
    using Members = std::vector<std::int32_t>;
    /// By sender and receiver.
    using Messages = std::unordered_map<std::int64_t, Volume>;

    struct Activity {
        Messages messages;
        /// By operation, size class and group, and then by the member that tells of them.
        std::map<std::tuple<Operation, int, GroupId>, std::map<int, Volume>> calls;
        /// By group, root, size class and whether they are reductions.
        std::map<std::tuple<GroupId, int, int, bool>, Volume> rooted_calls;
    };

    [[nodiscard]] std::map<GroupId, Members> groups() const;
    [[nodiscard]] TaskGraph graph_of(const Activity& activity,
                                     const std::map<GroupId, Members>& groups) const;
    [[nodiscard]] std::vector<Phase> collectives_of(const Activity& activity,
                                                    const std::map<GroupId, Members>& groups) const;

    int ranks_;
    Library library_;
    std::map<int, Activity> phases_;
    /// Each member's index and rank.
    std::map<GroupId, std::vector<std::pair<int, int>>> members_;
};
} // namespace topomgr
