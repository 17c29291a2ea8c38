#include "topomgr/mpi/start_up.hpp"

#include "topomgr/mpi/detail/communicator.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <numeric>
#include <utility>

namespace topomgr::mpi {
namespace {
class Group {
public:
    explicit Group(MPI_Comm comm) { TOPOMGR_MPI(MPI_Comm_group, comm, &group_); }
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;
    ~Group() { MPI_Group_free(&group_); }

    [[nodiscard]] int compare(const Group& other) const {
        int result = MPI_UNEQUAL;
        TOPOMGR_MPI(MPI_Group_compare, group_, other.group_, &result);
        return result;
    }
    [[nodiscard]] std::vector<int> ranks_in(const Group& other, int size) const {
        std::vector<int> own(size), result(size);
        std::iota(own.begin(), own.end(), 0);
        TOPOMGR_MPI(MPI_Group_translate_ranks, group_, size, own.data(), other.group_, result.data());
        return result;
    }

private:
    MPI_Group group_ = MPI_GROUP_NULL;
};

/// One start-up's window, and the job that lies in it.
struct Session {
    Session(MPI_Comm comm, SharedJob job, MPI_Win tables)
        : group(comm), is_whole_world(group.compare(Group(MPI_COMM_WORLD)) != MPI_UNEQUAL),
          shared(std::move(job)), window(tables) {}

    Group group;
    bool is_whole_world;
    SharedJob shared;
    MPI_Win window;
};

/// Newest first. Collective calls make them, so their order is the same on all the ranks that they span.
struct Sessions {
    std::mutex mutex;
    std::list<Session> list;
    bool closes_at_finalize = false;
};

Sessions& sessions() {
    // Never destroyed, as that would call MPI while the process exits.
    static auto* const instance = new Sessions;
    return *instance;
}

template <class Predicate>
void close_sessions(const Predicate& should_close) {
    std::list<Session> closing;
    {
        const std::lock_guard lock(sessions().mutex);
        auto& list = sessions().list;
        for (auto session = list.begin(); session != list.end();) {
            if (const auto current = session++; should_close(*current)) {
                closing.splice(closing.end(), list, current);
            }
        }
    }
    for (Session& session : closing) {
        session.shared.detach();
        TOPOMGR_MPI(MPI_Win_free, &session.window);
    }
}

/// MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, while every call still works.
void close_at_finalize() {
    const auto close_all = [](MPI_Comm, int, void*, void*) noexcept -> int {
        try {
            close_sessions([](const Session&) { return true; });
            return MPI_SUCCESS;
        } catch (const std::exception&) {
            return MPI_ERR_OTHER;
        }
    };
    int key = MPI_KEYVAL_INVALID;
    TOPOMGR_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, close_all, &key, nullptr);
    TOPOMGR_MPI(MPI_Comm_set_attr, MPI_COMM_SELF, key, nullptr);
    TOPOMGR_MPI(MPI_Comm_free_keyval, &key);
}

std::string_view share(MPI_Comm node, std::string_view bytes, MPI_Win& window) {
    std::int64_t length = std::ssize(bytes);
    TOPOMGR_MPI(MPI_Bcast, &length, 1, MPI_INT64_T, 0, node);
    // MPI promises no alignment. Every process maps the window at the same offset within a page.
    constexpr int alignment = 64;
    const bool writes = rank_in(node) == 0;
    char* base = nullptr;
    MPI_Aint size = writes ? length + alignment : 0;
    int unit = 1;
    TOPOMGR_MPI(MPI_Win_allocate_shared, size, unit, MPI_INFO_NULL, node, &base, &window);
    TOPOMGR_MPI(MPI_Win_shared_query, window, 0, &size, &unit, &base);
    base += -reinterpret_cast<std::uintptr_t>(base) % alignment;
    TOPOMGR_MPI(MPI_Win_fence, 0, window);
    if (writes) {
        std::copy(bytes.begin(), bytes.end(), base);
    }
    TOPOMGR_MPI(MPI_Win_fence, MPI_MODE_NOSUCCEED, window);
    return {base, static_cast<std::size_t>(length)};
}

TopoManager discover(MPI_Comm comm, const JobOptions& options) {
    const Split node(comm);
    const Split leaders(comm, rank_in(node) == 0 ? 0 : MPI_UNDEFINED, 0);
    MPI_Win window = MPI_WIN_NULL;
    const NodeRuntime runtime{rank_in(comm), [&](const std::string& own) { return all_gather(node, own); },
                              [&](const std::string& own) { return all_gather(leaders, own); },
                              [&](std::string_view bytes) { return share(node, bytes, window); }};
    try {
        SharedJob shared = start_up_shared(runtime, options);
        const std::lock_guard lock(sessions().mutex);
        if (!std::exchange(sessions().closes_at_finalize, true)) {
            close_at_finalize();
        }
        return sessions().list.emplace_front(comm, std::move(shared), window).shared.job;
    } catch (const InputError&) {
        // Every rank is here, so this collective is safe.
        TOPOMGR_MPI(MPI_Win_free, &window);
        throw;
    }
}

std::optional<TopoManager> known_job(MPI_Comm comm, bool from_world_only) {
    const Group group(comm);
    const std::lock_guard lock(sessions().mutex);
    for (const Session& session : sessions().list) {
        if (!from_world_only && group.compare(session.group) == MPI_IDENT) {
            return session.shared.job;
        }
        if (session.is_whole_world) {
            // Processes that were spawned or connected are not in this world.
            const std::vector<int> ranks = group.ranks_in(session.group, size_of(comm));
            if (std::find(ranks.begin(), ranks.end(), MPI_UNDEFINED) == ranks.end()) {
                return session.shared.job.subset(ranks);
            }
        }
    }
    return std::nullopt;
}
} // namespace

TopoManager start_up(MPI_Comm comm, const JobOptions& options) {
    require_usable(comm);
    const auto part = size_of(comm) < size_of(MPI_COMM_WORLD) ? known_job(comm, true) : std::nullopt;
    return part ? *part : discover(comm, options);
}

TopoManager job_of(MPI_Comm comm) {
    require_usable(comm);
    const auto known = known_job(comm, false);
    return known ? *known : discover(comm, JobOptions::from_environment());
}

void release(MPI_Comm comm) {
    require_usable(comm);
    const Group group(comm);
    close_sessions([&](const Session& session) { return group.compare(session.group) == MPI_IDENT; });
}

MPI_Comm split(MPI_Comm comm, Level level) {
    const TopoManager job = job_of(comm);
    int colour = MPI_UNDEFINED;
    collectively(comm, [&] { colour = group_of(job, rank_in(comm), level).value_or(MPI_UNDEFINED); });
    return Split(comm, colour, 0).release();
}

MPI_Comm split_compact(MPI_Comm comm, int parts) {
    const TopoManager job = job_of(comm);
    std::vector<int> part_of_rank;
    collectively(comm, [&] {
        if (rank_in(comm) == 0) {
            part_of_rank.resize(job.rank_count());
            std::iota(part_of_rank.begin(), part_of_rank.end(), 0);
            const auto partitions = compact_partitions(job, part_of_rank, parts);
            for (int part = 0; part < parts; ++part) {
                for (const int rank : partitions[part]) {
                    part_of_rank[rank] = part;
                }
            }
        }
    });
    int colour = 0;
    TOPOMGR_MPI(MPI_Scatter, part_of_rank.data(), 1, MPI_INT, &colour, 1, MPI_INT, 0, comm);
    return Split(comm, colour, 0).release();
}
} // namespace topomgr::mpi
