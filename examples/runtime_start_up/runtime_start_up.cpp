// A task runtime starts up: it builds its broadcast tree, and decides whom each rank steals work from.
#include <topomgr/error.hpp>
#include <topomgr/mpi/start_up.hpp>

#include <iostream>
#include <numeric>

namespace {
void print_plan(const topomgr::TopoManager& job) {
    for (const std::string& caveat : topomgr::caveats(job)) {
        std::cout << "note: " << caveat << '\n';
    }
    std::vector<int> ranks(job.rank_count());
    std::iota(ranks.begin(), ranks.end(), 0);
    const std::vector<int> parents = topomgr::spanning_tree(job, ranks);
    for (const int rank : ranks) {
        std::cout << "rank " << rank << " on " << job.allocation().host(job.node_of(rank)) << ": parent "
                  << parents[rank] << ", steals from";
        for (const int victim : job.order_by_distance(rank, ranks)) {
            if (victim != rank) {
                std::cout << ' ' << victim;
            }
        }
        std::cout << '\n';
    }
}
} // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0, status = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    try {
        const topomgr::TopoManager job = topomgr::mpi::start_up(MPI_COMM_WORLD);
        // Queries are local, so any rank could work out its own part.
        if (rank == 0) {
            print_plan(job);
        }
    } catch (const topomgr::Error& error) {
        if (rank == 0) {
            std::cerr << error.what() << '\n';
        }
        status = 1;
    }
    MPI_Finalize();
    return status;
}
