#include "topomgr/cli/calibrate/ping_pong.hpp"
#include "platforms/descriptions/measured/measured_network.hpp"
#include "topomgr/mpi/detail/communicator.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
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

/// Bytes per second each way, over long enough for every pair of the round to meet the others' traffic.
float stream(std::vector<char>& buffers, int partner, int fewest, double seconds) {
    const int size = static_cast<int>(buffers.size() / 2);
    const double begin = MPI_Wtime();
    for (int trip = 1;; ++trip) {
        const int tag = trip >= fewest && MPI_Wtime() - begin >= seconds ? last : again;
        MPI_Status status{};
        MPI_Sendrecv(buffers.data(), size, MPI_BYTE, partner, tag, buffers.data() + size, size, MPI_BYTE,
                     partner, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (tag == last || status.MPI_TAG == last) {
            return static_cast<float>(double(trip) * size / std::max(MPI_Wtime() - begin, MPI_Wtick()));
        }
    }
}

/// Ranks that spun while they waited would take cores and memory bandwidth from the pair being timed.
void sleep_until_all_arrive() {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

/// Gives every rank the first one's, and returns its length.
template <class Item>
int share_plan(std::vector<Item>& plan) {
    int count = static_cast<int>(plan.size());
    MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
    plan.resize(count);
    MPI_Bcast(plan.data(), count * static_cast<int>(sizeof(Item)), MPI_BYTE, 0, MPI_COMM_WORLD);
    return count;
}

/// One rank's part in a trial.
class Runner {
public:
    explicit Runner(const Trial& trial) : trial_(trial), size_(static_cast<int>(trial.bytes)) {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
        const std::size_t blocks = trial.kind == Trial::Kind::alltoall ? ranks_ : 2;
        out_.resize(blocks * (trial.bytes / sizeof(float) + 1));
        in_.resize(out_.size());
    }

    /// The mean of steps that follow each other, as a program's do, on the slowest rank.
    double seconds() {
        constexpr double wanted_seconds = 2;
        constexpr int fewest_steps = 4;
        constexpr int most_steps = 200;
        // The first step opens the connections.
        steps(1);
        return steps(
            static_cast<int>(std::clamp<double>(wanted_seconds / steps(1), fewest_steps, most_steps)));
    }

private:
    double steps(int count) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        for (int done = 0; done < count; ++done) {
            step();
        }
        double seconds = std::max((MPI_Wtime() - start) / count, MPI_Wtick());
        sleep_until_all_arrive();
        MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        return seconds;
    }

    void step() {
        const int floats = size_ / static_cast<int>(sizeof(float));
        switch (trial_.kind) {
        case Trial::Kind::burst:
            return burst();
        case Trial::Kind::swap:
            return swap();
        case Trial::Kind::sum:
            MPI_Reduce_local(out_.data(), in_.data(), rank_ == 0 ? floats : 0, MPI_FLOAT, MPI_SUM);
            return;
        case Trial::Kind::alltoall:
            MPI_Alltoall(out_.data(), size_, MPI_BYTE, in_.data(), size_, MPI_BYTE, MPI_COMM_WORLD);
            return;
        case Trial::Kind::allreduce:
            MPI_Allreduce(out_.data(), in_.data(), floats, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
        }
    }

    void burst() {
        for (int sent = 0; sent < Trial::burst_messages; ++sent) {
            if (rank_ == 0) {
                MPI_Send(out_.data(), size_, MPI_BYTE, trial_.distance, 0, MPI_COMM_WORLD);
            } else if (rank_ == trial_.distance) {
                MPI_Recv(in_.data(), size_, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            }
        }
    }

    void swap() {
        const std::array partners{(rank_ + trial_.distance) % ranks_,
                                  (rank_ + ranks_ - trial_.distance) % ranks_};
        std::array<MPI_Request, 4> requests{};
        for (std::size_t side = 0; side < 2; ++side) {
            MPI_Irecv(in_.data() + side * (in_.size() / 2), size_, MPI_BYTE, partners[side], int(1 - side),
                      MPI_COMM_WORLD, &requests[side]);
            MPI_Isend(out_.data(), size_, MPI_BYTE, partners[side], int(side), MPI_COMM_WORLD,
                      &requests[2 + side]);
        }
        MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
    }

    Trial trial_;
    int size_;
    int rank_ = 0;
    int ranks_ = 0;
    std::vector<float> out_;
    std::vector<float> in_;
};
} // namespace

std::vector<Trial> measure(std::vector<Trial> plan) {
    share_plan(plan);
    for (Trial& trial : plan) {
        trial.seconds = Runner(trial).seconds();
    }
    return plan;
}

std::vector<PingPong> measure(std::vector<PingPong> plan) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int count = share_plan(plan);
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

std::vector<float> play_tournament(const TopoManager& job, std::int64_t bytes) {
    const int rank = mpi::rank_in(MPI_COMM_WORLD);
    const int node = job.node_of(rank);
    const Tournament tournament(job.allocation().node_count());
    std::vector<int> player_on(job.allocation().node_count());
    for (int other = job.rank_count() - 1; other >= 0; --other) {
        player_on[job.node_of(other)] = other;
    }
    const bool plays = player_on[node] == rank;
    std::vector<char> buffers(plays ? 2 * bytes : 0);
    std::vector<float> own(tournament.rounds());
    for (int round = 0; round < tournament.rounds(); ++round) {
        const int partner = plays ? player_on[tournament.partner(round, node).value_or(node)] : rank;
        sleep_until_all_arrive();
        if (partner != rank) {
            // This opens the connection.
            stream(buffers, partner, 1, 0);
        }
        sleep_until_all_arrive();
        own[round] = partner != rank ? stream(buffers, partner, fewest_trips, enough_seconds) : 0;
    }
    const mpi::Split players(MPI_COMM_WORLD, plays ? 0 : MPI_UNDEFINED, node);
    std::vector<float> all(rank == 0 ? player_on.size() * own.size() : 0);
    if (plays) {
        MPI_Gather(own.data(), tournament.rounds(), MPI_FLOAT, all.data(), tournament.rounds(), MPI_FLOAT,
                   job.node_of(0), players);
    }
    return all;
}
} // namespace topomgr::calibrate
