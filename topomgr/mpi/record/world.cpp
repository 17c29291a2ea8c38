#include "topomgr/mpi/record/world.hpp"

#include "topomgr/mpi/interpose/group.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

namespace topomgr::record {
namespace {
/// What has been asked about a channel. It is kept as the channel's attribute, and so goes when that does.
struct Answers {
    std::unordered_map<int, int> world_ranks;
    std::optional<std::int64_t> group;
};

struct World {
    std::mutex mutex;
    std::map<std::uintptr_t, MPI_Group> groups;
    std::unordered_set<std::int64_t> joined;
    int comm_key = MPI_KEYVAL_INVALID;
    int window_key = MPI_KEYVAL_INVALID;
};

World& world() {
    // Never destroyed, as programs finalize MPI while exiting.
    static auto* const instance = new World;
    return *instance;
}

Answers& answers_about(Channel channel) {
    const auto forget = [](auto, int, void* answers, void*) -> int {
        ++freed_channels;
        delete static_cast<Answers*>(answers);
        return MPI_SUCCESS;
    };
    if (world().comm_key == MPI_KEYVAL_INVALID) {
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &world().comm_key, nullptr);
        PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, forget, &world().window_key, nullptr);
    }
    const bool is_window = channel.window != MPI_WIN_NULL;
    Answers* answers = nullptr;
    int found = 0;
    is_window ? PMPI_Win_get_attr(channel.window, world().window_key, &answers, &found)
              : PMPI_Comm_get_attr(channel.comm, world().comm_key, &answers, &found);
    if (found == 0) {
        answers = new Answers;
        is_window ? PMPI_Win_set_attr(channel.window, world().window_key, answers)
                  : PMPI_Comm_set_attr(channel.comm, world().comm_key, answers);
    }
    return *answers;
}

int translate(Channel channel, int peer) {
    return channel.comm == MPI_COMM_WORLD ? peer
           : world().groups.empty()
               ? MPI_UNDEFINED
               : interpose::PeerGroup(channel).rank_in(world().groups.begin()->second, peer);
}
} // namespace

void open_world(std::uintptr_t owner, MPI_Group all) {
    const std::lock_guard lock(world().mutex);
    world().groups[owner] = all;
}

bool close_world(std::uintptr_t owner) {
    const std::lock_guard lock(world().mutex);
    auto entry = world().groups.extract(owner);
    if (entry) {
        PMPI_Group_free(&entry.mapped());
    }
    if (world().groups.empty() && world().comm_key != MPI_KEYVAL_INVALID) {
        PMPI_Comm_free_keyval(&world().comm_key);
        PMPI_Win_free_keyval(&world().window_key);
    }
    return entry && world().groups.empty();
}

std::optional<std::int64_t> world_rank(Channel channel, int peer) {
    const std::lock_guard lock(world().mutex);
    const auto [entry, is_new] = answers_about(channel).world_ranks.try_emplace(peer);
    entry->second = is_new ? translate(channel, peer) : entry->second;
    return entry->second != MPI_UNDEFINED ? std::optional(entry->second) : std::nullopt;
}

std::int64_t group_number(MPI_Comm comm) {
    const std::lock_guard lock(world().mutex);
    Answers& answers = answers_about({comm});
    if (!answers.group) {
        // Open MPI searches the world for each rank that it translates, so a large group is told by a sample.
        constexpr std::int64_t most_sampled = 32;
        const interpose::Shape shape(comm);
        const std::int64_t sampled = std::min<std::int64_t>(shape.size, most_sampled);
        std::uint64_t hash = shape.size;
        for (std::int64_t nth = 0; nth < sampled; ++nth) {
            const auto index =
                static_cast<int>(nth * (shape.size - 1) / std::max<std::int64_t>(sampled - 1, 1));
            hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 +
                   static_cast<std::uint64_t>(translate({comm}, index));
        }
        answers.group = static_cast<std::int64_t>(hash & INT64_MAX);
        if (world().joined.insert(*answers.group).second) {
            memberships.add(*answers.group, shape.rank);
        }
    }
    return *answers.group;
}
} // namespace topomgr::record
