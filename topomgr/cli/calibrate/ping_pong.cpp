#include "topomgr/cli/calibrate/ping_pong.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace topomgr::calibrate {
namespace {
constexpr int fewest_trips = 3;
constexpr int most_trips = 500;
constexpr double enough_seconds = 0.05;
enum Tag { again, last };

/// The quickest trip, which is the one that other work disturbed least. The first also opens the connection.
double ping(std::vector<char>& message, int partner) {
    const int size = static_cast<int>(message.size());
    const double begin = MPI_Wtime();
    double least = 0;
    for (int trip = 1, tag = again; tag == again; ++trip) {
        const double start = MPI_Wtime();
        tag = trip >= most_trips || (trip >= fewest_trips && start - begin > enough_seconds) ? last : again;
        MPI_Send(message.data(), size, MPI_BYTE, partner, tag, MPI_COMM_WORLD);
        MPI_Recv(message.data(), size, MPI_BYTE, partner, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        const double seconds = (MPI_Wtime() - start) / 2;
        least = trip == 1 ? seconds : std::min(least, seconds);
    }
    return std::max(least, MPI_Wtick());
}

void pong(std::vector<char>& message, int partner) {
    const int size = static_cast<int>(message.size());
    MPI_Status status{};
    do {
        MPI_Recv(message.data(), size, MPI_BYTE, partner, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        MPI_Send(message.data(), size, MPI_BYTE, partner, status.MPI_TAG, MPI_COMM_WORLD);
    } while (status.MPI_TAG == again);
}

/// Ranks that spun while they waited would take cores and memory bandwidth from the pair being timed.
void sleep_until_all_arrive() {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}
} // namespace

std::vector<PingPong> measure(std::vector<PingPong> plan) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int count = static_cast<int>(plan.size());
    MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
    plan.resize(count);
    MPI_Bcast(plan.data(), count * static_cast<int>(sizeof(PingPong)), MPI_BYTE, 0, MPI_COMM_WORLD);
    std::vector<double> seconds(count, 0);
    for (int index = 0; index < count; ++index) {
        const PingPong& trial = plan[index];
        std::vector<char> message(rank == trial.from || rank == trial.to ? trial.bytes : 0);
        sleep_until_all_arrive();
        if (rank == trial.from) {
            seconds[index] = ping(message, trial.to);
        } else if (rank == trial.to) {
            pong(message, trial.from);
        }
    }
    sleep_until_all_arrive();
    MPI_Allreduce(MPI_IN_PLACE, seconds.data(), count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int index = 0; index < count; ++index) {
        plan[index].seconds = seconds[index];
    }
    return plan;
}
} // namespace topomgr::calibrate
