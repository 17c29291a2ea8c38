#include "topomgr/mpi/start_up.hpp"

#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/detail/kept_jobs.hpp"

#include <numeric>

namespace topomgr::mpi {
namespace {
TopoManager discover(MPI_Comm comm, const JobOptions& options) {
    const Split node(comm);
    const Split leaders(comm, rank_in(node) == 0 ? 0 : MPI_UNDEFINED, 0);
    NodeMemory memory;
    const NodeRuntime runtime{rank_in(comm), [&](const std::string& own) { return all_gather(node, own); },
                              [&](const std::string& own) { return all_gather(leaders, own); },
                              [&](std::string_view bytes) { return memory.share(node, bytes); }};
    try {
        return keep_job(comm, start_up_shared(runtime, options), memory);
    } catch (const InputError&) {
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
