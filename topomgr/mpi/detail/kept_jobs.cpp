#include "topomgr/mpi/detail/kept_jobs.hpp"

#include "topomgr/mpi/detail/communicator.hpp"

#include <algorithm>
#include <array>
#include <chrono>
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

struct KeptJob {
    KeptJob(MPI_Comm comm, std::int64_t agreed_stamp, SharedJob job)
        : stamp(agreed_stamp), group(comm),
          is_whole_world(group.compare(Group(MPI_COMM_WORLD)) != MPI_UNEQUAL), shared(std::move(job)) {}

    /// The same on all of its ranks, and never 0. Threads may finish their start-ups in another order on each
    /// rank, so this tells jobs apart and orders the collective calls that free them.
    std::int64_t stamp;
    Group group;
    bool is_whole_world;
    SharedJob shared;
    NodeMemory memory;
};

struct Store {
    std::mutex mutex;
    /// Newest first.
    std::list<KeptJob> jobs;
    bool awaits_finalize = false;
    /// The program's own callbacks may still start up after ours has run.
    bool is_finalizing = false;
};

Store& store() {
    // Never destroyed, as that would call MPI while the process exits.
    static auto* const instance = new Store;
    return *instance;
}

template <class Predicate>
void detach_jobs(const Predicate& is_chosen) {
    const std::lock_guard lock(store().mutex);
    for (const KeptJob& job : store().jobs) {
        if (is_chosen(job)) {
            job.shared.detach();
        }
    }
}

template <class Predicate>
void free_jobs(const Predicate& is_chosen) {
    std::list<KeptJob> chosen;
    {
        const std::lock_guard lock(store().mutex);
        auto& jobs = store().jobs;
        for (auto job = jobs.begin(); job != jobs.end();) {
            if (const auto current = job++; is_chosen(*current)) {
                chosen.splice(chosen.end(), jobs, current);
            }
        }
    }
    chosen.sort([](const KeptJob& a, const KeptJob& b) { return a.stamp < b.stamp; });
    for (KeptJob& job : chosen) {
        job.memory.free();
    }
}

int free_all_jobs(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) noexcept {
    const auto status_of = [](const auto& step) {
        try {
            step([](const KeptJob&) { return true; });
            return MPI_SUCCESS;
        } catch (const std::exception&) {
            return MPI_ERR_OTHER;
        }
    };
    store().is_finalizing = true;
    // The other ranks wait in MPI_Win_free, even if this one has no room for its copies.
    const int detached = status_of([](const auto& all) { detach_jobs(all); });
    const int freed = status_of([](const auto& all) { free_jobs(all); });
    return detached != MPI_SUCCESS ? detached : freed;
}

/// Whether MPI_Finalize will free the jobs. It starts by deleting the attributes of MPI_COMM_SELF, while
/// every call still works.
bool arrange_for_finalize() {
    const std::lock_guard lock(store().mutex);
    if (!world_is_running() || store().is_finalizing) {
        return false;
    }
    if (!std::exchange(store().awaits_finalize, true)) {
        int key = MPI_KEYVAL_INVALID;
        TOPOMGR_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, free_all_jobs, &key, nullptr);
        TOPOMGR_MPI(MPI_Comm_set_attr, MPI_COMM_SELF, key, nullptr);
        TOPOMGR_MPI(MPI_Comm_free_keyval, &key);
    }
    return true;
}

struct Found {
    std::int64_t stamp = 0;
    std::optional<TopoManager> job{};
};

Found find_job(MPI_Comm comm, Reuse reuse) {
    const Group group(comm);
    const std::lock_guard lock(store().mutex);
    for (const KeptJob& kept : store().jobs) {
        if (reuse == Reuse::any && group.compare(kept.group) == MPI_IDENT) {
            return {kept.stamp, kept.shared.job};
        }
        if (kept.is_whole_world && (reuse == Reuse::any || size_of(comm) < kept.shared.job.rank_count())) {
            // Processes that were spawned or connected are not in this world.
            const std::vector<int> ranks = group.ranks_in(kept.group, size_of(comm));
            if (std::find(ranks.begin(), ranks.end(), MPI_UNDEFINED) == ranks.end()) {
                return {kept.stamp, kept.shared.job.subset(ranks)};
            }
        }
    }
    return {};
}
} // namespace

TopoManager keep_job(MPI_Comm comm, SharedJob shared, NodeMemory& memory) {
    const TopoManager job = shared.job;
    bool can_keep = false;
    collectively(comm, [&] { can_keep = arrange_for_finalize(); });
    if (!everywhere(comm, can_keep)) {
        collectively(comm, shared.detach);
        memory.free();
        return job;
    }
    std::int64_t stamp = std::chrono::system_clock::now().time_since_epoch().count();
    TOPOMGR_MPI(MPI_Bcast, &stamp, 1, MPI_INT64_T, 0, comm);
    std::list<KeptJob> kept;
    collectively(comm, [&] { kept.emplace_front(comm, stamp, std::move(shared)); });
    std::swap(kept.front().memory, memory);
    const std::lock_guard lock(store().mutex);
    store().jobs.splice(store().jobs.begin(), kept);
    return job;
}

std::optional<TopoManager> kept_job(MPI_Comm comm, Reuse reuse) {
    Found found;
    collectively(comm, [&] { found = find_job(comm, reuse); });
    std::array bounds{found.stamp, -found.stamp};
    TOPOMGR_MPI(MPI_Allreduce, MPI_IN_PLACE, bounds.data(), 2, MPI_INT64_T, MPI_MAX, comm);
    return bounds[0] == -bounds[1] ? found.job : std::nullopt;
}

void release_jobs(MPI_Comm comm) {
    const Group group(comm);
    const auto is_theirs = [&](const KeptJob& job) { return group.compare(job.group) == MPI_IDENT; };
    collectively(comm, [&] { detach_jobs(is_theirs); });
    free_jobs(is_theirs);
}
} // namespace topomgr::mpi
