#include "topomgr/traffic/recording.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/traffic/algorithms.hpp"
#include "topomgr/traffic/mpi_choices.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

namespace topomgr {
namespace {
/// Each root has a tree of its own, so in a larger group neighbouring roots share one.
constexpr int most_roots = 512;
constexpr std::int64_t most_tree_edges = 1 << 27;

/// At least 1, since a barrier or an empty call takes its time too.
std::int64_t mean_bytes(const Volume& volume) {
    return std::max<std::int64_t>(1, volume.bytes / volume.count);
}

int class_of(std::int64_t value) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value)));
}

std::int64_t pair_key(int from, int to) {
    return std::int64_t{from} << 32 | to;
}

const std::vector<std::int32_t>&
members_of(const std::map<Recording::GroupId, std::vector<std::int32_t>>& groups, Recording::GroupId group) {
    const auto found = groups.find(group);
    if (found == groups.end()) {
        fail("the group {} has calls but no members", group);
    }
    return found->second;
}

/// Groups that make the same calls about as often, and can do so side by side.
struct Layer {
    std::vector<std::int32_t> members = {};
    std::unordered_set<std::int32_t> taken = {};
    Volume volume = {};
};
} // namespace

Volume& Volume::operator+=(const Volume& more) {
    count = checked_add(count, more.count, "the messages");
    bytes = checked_add(bytes, more.bytes, "the total traffic");
    return *this;
}

void Recording::add_messages(int phase, int from, int to, Volume volume) {
    phases_[phase].messages[pair_key(from, to)] += volume;
}

void Recording::add_member(GroupId group, int index, int rank) {
    members_[group].emplace_back(index, rank);
}

void Recording::add_calls(int phase, Operation operation, GroupId group, int rank, Volume volume) {
    if (volume.count == 0) {
        return;
    }
    const int size_class = class_of(mean_bytes(volume));
    if (operation == Operation::broadcast && library_ != Library::nccl) {
        phases_[phase].rooted_calls[{group, rank, size_class, false}] += volume;
    } else {
        phases_[phase].calls[{operation, size_class, group}][rank] += volume;
    }
}

void Recording::add_reductions(int phase, GroupId group, int root, Volume volume) {
    if (volume.count > 0) {
        phases_[phase].rooted_calls[{group, root, class_of(mean_bytes(volume)), true}] += volume;
    }
}

std::map<Recording::GroupId, Recording::Members> Recording::groups() const {
    std::map<GroupId, Members> all;
    for (auto [group, entries] : members_) {
        std::ranges::sort(entries);
        std::unordered_set<int> seen;
        for (const auto& [index, rank] : entries) {
            if (seen.insert(rank).second) {
                all[group].push_back(rank);
            }
        }
    }
    return all;
}

/// A call with a root sends along a tree that no placement changes, so it counts as those messages.
TaskGraph Recording::graph_of(const Activity& activity, const std::map<GroupId, Members>& groups) const {
    decltype(activity.rooted_calls) by_index;
    for (const auto& [key, volume] : activity.rooted_calls) {
        const auto [group, root, size_class, reduces] = key;
        const Members& members = members_of(groups, group);
        const auto index = static_cast<int>(std::ranges::find(members, root) - members.begin());
        const auto step = static_cast<int>(part_of(std::ssize(members), most_roots));
        by_index[{group, index / step * step, size_class, reduces}] += volume;
    }
    Messages messages = activity.messages;
    std::int64_t tree_edges = 0;
    for (const auto& [key, volume] : by_index) {
        const auto [group, root, size_class, reduces] = key;
        const Members& members = groups.at(group);
        const auto size = static_cast<int>(members.size());
        const std::int64_t bytes = mean_bytes(volume);
        const Algorithm algorithm = library_ == Library::openmpi
                                        ? openmpi_choice(Operation::broadcast, size, bytes)
                                        : Algorithm::tree;
        for (const Round& round :
             reduces ? reduce_rounds(size, bytes) : rounds_of(Operation::broadcast, algorithm, size, bytes)) {
            within_limit(tree_edges += std::ssize(round.sends), most_tree_edges, "messages in broadcasts");
            const std::int64_t count = checked_multiply(volume.count, round.repeats, "the messages");
            for (const Edge& send : round.sends) {
                messages[pair_key(members[(root + send.from) % size], members[(root + send.to) % size])] +=
                    {count, checked_multiply(count, send.weight, "the total traffic")};
            }
        }
    }
    std::vector<Edge> sends;
    std::vector<Edge> counts;
    for (const auto& [key, volume] : messages) {
        sends.push_back({static_cast<std::int32_t>(key >> 32), static_cast<std::int32_t>(key), volume.bytes});
        counts.push_back({sends.back().from, sends.back().to, volume.count});
    }
    return TaskGraph::from_sends(ranks_, sends).with_message_counts(counts);
}

std::vector<Phase> Recording::collectives_of(const Activity& activity,
                                             const std::map<GroupId, Members>& groups) const {
    // By operation, the groups' size, and the classes of the bytes and of the number of calls.
    std::map<std::tuple<Operation, int, int, int>, std::vector<Layer>> layers;
    for (const auto& [key, by_member] : activity.calls) {
        const auto [operation, size_class, group] = key;
        const Members& members = members_of(groups, group);
        if (members.size() < 2) {
            continue;
        }
        const Volume volume = std::ranges::max_element(by_member, {}, [](const auto& entry) {
                                  return entry.second.count;
                              })->second;
        std::vector<Layer>& alike = layers[{operation, members.size(), size_class, class_of(volume.count)}];
        const auto free = std::ranges::find_if(alike, [&](const Layer& layer) {
            return std::ranges::none_of(members, [&](int rank) { return layer.taken.contains(rank); });
        });
        Layer& layer = free != alike.end() ? *free : alike.emplace_back();
        layer.members.insert(layer.members.end(), members.begin(), members.end());
        layer.taken.insert(members.begin(), members.end());
        layer.volume += volume;
    }
    std::vector<Phase> phases;
    for (auto& [key, alike] : layers) {
        const auto [operation, size, size_class, count_class] = key;
        for (Layer& layer : alike) {
            const Groups side_by_side = Groups::of(ranks_, size, std::move(layer.members));
            const std::int64_t repeats = layer.volume.count / side_by_side.count();
            const std::int64_t bytes = mean_bytes({repeats * side_by_side.count(), layer.volume.bytes});
            phases.push_back({.work = Collective{operation, side_by_side, bytes, library_},
                              .repeats = repeats,
                              .name = std::string(operation_names[int(operation)])});
        }
    }
    return phases;
}

Pattern Recording::pattern() const {
    const std::map<GroupId, Members> known = groups();
    std::vector<Phase> all;
    for (const auto& [number, activity] : phases_) {
        std::vector<Phase> own = collectives_of(activity, known);
        if (const TaskGraph graph = graph_of(activity, known); graph.edge_count() > 0) {
            own.insert(own.begin(), {graph});
        }
        for (Phase& phase : own) {
            phase.name += phases_.size() > 1 ? fmt::format(" of phase {}", number) : "";
            all.push_back(std::move(phase));
        }
    }
    return all.empty() ? Pattern(TaskGraph::from_sends(ranks_, {})) : Pattern(std::move(all));
}
} // namespace topomgr
