#include "topomgr/mpi/start_up.hpp"

#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/detail/kept_jobs.hpp"

#include <numeric>

namespace topomgr::mpi {
namespace {
/// Keeps all ranks in step while they talk within nodes and among the nodes' leaders, so that one which fails
/// at any point knows where the others will hear of it.
class Lockstep {
public:
    explicit Lockstep(MPI_Comm comm) : comm_(comm) {}

    /// Before a collective call of each node. It waits out those among the leaders.
    void meet_all() {
        while (meet(in_step) == among_leaders) {
        }
    }
    void meet_leaders() { meet(among_leaders); }

    /// Collective: `steps` fails on every rank or on none.
    template <class Steps>
    void run(const Steps& steps) {
        try {
            steps();
            meet_all();
        } catch (const std::bad_alloc&) {
            tell(out_of_memory);
            throw;
        } catch (...) {
            if (tell(failed) == out_of_memory) {
                throw std::bad_alloc();
            }
            throw;
        }
    }

private:
    enum State { in_step, among_leaders, failed, out_of_memory };

    /// The gravest of all ranks' states. After a failure they meet no more.
    int tell(State own) {
        if (gravest_ < failed) {
            gravest_ = own;
            TOPOMGR_MPI(MPI_Allreduce, MPI_IN_PLACE, &gravest_, 1, MPI_INT, MPI_MAX, comm_);
        }
        return gravest_;
    }

    int meet(State own) {
        if (tell(own) >= failed) {
            throw InputError("start-up failed on another rank");
        }
        return gravest_;
    }

    MPI_Comm comm_;
    int gravest_ = in_step;
};

TopoManager discover(MPI_Comm comm, const JobOptions& options) {
    const Split node(comm);
    const Split leaders(comm, rank_in(node) == 0 ? 0 : MPI_UNDEFINED, 0);
    NodeMemory memory;
    Lockstep lockstep(comm);
    const auto on_node = [&](const std::string& own) {
        return all_gather(node, own, [&] { lockstep.meet_all(); });
    };
    const auto among_leaders = [&](const std::string& own) {
        return all_gather(leaders, own, [&] { lockstep.meet_leaders(); });
    };
    const auto share = [&](std::string_view bytes) {
        lockstep.meet_all();
        return memory.share(node, bytes);
    };
    try {
        std::optional<SharedJob> job;
        lockstep.run([&] { job = start_up_shared({rank_in(comm), on_node, among_leaders, share}, options); });
        return keep_job(comm, std::move(*job), memory);
    } catch (...) {
        // Every rank is here, so this collective is safe.
        memory.free();
        throw;
    }
}
} // namespace

TopoManager start_up(MPI_Comm comm, const JobOptions& options) {
    require_usable(comm);
    const std::optional<TopoManager> part = kept_job(comm, Reuse::part_of_world);
    return part ? *part : discover(comm, options);
}

TopoManager job_of(MPI_Comm comm) {
    require_usable(comm);
    if (const std::optional<TopoManager> kept = kept_job(comm, Reuse::any)) {
        return *kept;
    }
    JobOptions options;
    collectively(comm, [&] { options = JobOptions::from_environment(); });
    return discover(comm, options);
}

void release(MPI_Comm comm) {
    require_usable(comm);
    release_jobs(comm);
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
