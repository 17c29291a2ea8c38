#include "topomgr/scoring/trials.hpp"

#include "topomgr/timing.hpp"
#include "topomgr/traffic/phase.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
Pattern traffic_of(const Trial& trial, int ranks) {
    if (trial.kind == Trial::Kind::burst) {
        const Edge all{0, trial.distance, trial.bytes * Trial::burst_messages};
        const Edge count{0, trial.distance, Trial::burst_messages};
        const TaskGraph graph = TaskGraph::from_sends(ranks, {&all, 1}).with_message_counts({&count, 1});
        return Pattern({{.work = graph, .memory = Memory::host}});
    }
    if (trial.kind == Trial::Kind::swap) {
        std::vector<Edge> pairs(ranks);
        for (int rank = 0; rank < ranks; ++rank) {
            pairs[rank] = {rank, (rank + trial.distance) % ranks, trial.bytes};
        }
        return Pattern({{.work = TaskGraph::from_edges(ranks, pairs), .memory = Memory::host}});
    }
    const Operation operation =
        trial.kind == Trial::Kind::alltoall ? Operation::alltoall : Operation::allreduce;
    return Pattern({{.work = Collective{operation, {ranks, ranks, 1}, trial.bytes, Library::mpi},
                     .memory = Memory::host}});
}

double predicted(const TopoManager& job, const Pattern& traffic, const TimeModel& model) {
    return predict_seconds(traffic, job.allocation(), job.mapping(), model);
}
} // namespace

std::vector<Trial> plan_trials(const TopoManager& job, const TimeModel& model, std::int64_t largest) {
    const int ranks = job.rank_count();
    int nearest = 0;
    for (int rank = 1; rank < ranks; ++rank) {
        const bool is_nearer = nearest == 0 || job.hops(0, rank) < job.hops(0, nearest);
        nearest = job.node_of(rank) != job.node_of(0) && is_nearer ? rank : nearest;
    }
    std::vector<Trial> plan{{Trial::Kind::burst, 8, std::max(nearest, 1)}, {Trial::Kind::sum, largest}};
    if (nearest > 0) {
        std::vector<Trial> swaps;
        for (int distance = 1; 2 * distance <= ranks;
             distance = std::max(distance + 1, std::min(2 * distance, ranks / 2))) {
            swaps.push_back({Trial::Kind::swap, largest / 4, distance});
            swaps.back().seconds = predicted(job, traffic_of(swaps.back(), ranks), model);
        }
        plan.push_back(std::ranges::max(swaps, {}, &Trial::seconds));
        plan.back().seconds = 0;
        // A rank's buffers stay within 64 of the largest message.
        plan.push_back(
            {Trial::Kind::alltoall, std::clamp<std::int64_t>(largest * 32 / ranks, 1, largest / 4)});
        plan.push_back({Trial::Kind::allreduce, largest});
    }
    return plan;
}

TimeModel fit_trials(const TopoManager& job, std::span<const Trial> trials, TimeModel model) {
    constexpr std::array names{"overhead_share", "shared_efficiency", "reduce_bandwidth",
                               "alltoall_efficiency", "allreduce_efficiency"};
    constexpr std::array sources{"fitted to a burst of small messages",
                                 "fitted to an exchange among all ranks", "timed on one core",
                                 "fitted to MPI_Alltoall", "fitted to MPI_Allreduce"};
    for (const Trial& trial : trials) {
        const auto with = [&](double value) {
            return model.with({names[int(trial.kind)], value, "measured", sources[int(trial.kind)]});
        };
        if (trial.kind == Trial::Kind::sum) {
            model = with(static_cast<double>(trial.bytes) / trial.seconds);
            continue;
        }
        // All the others are fractions. A larger share is slower, and a larger efficiency quicker.
        constexpr double least_fraction = 0.01;
        constexpr int halvings = 12;
        const Pattern traffic = traffic_of(trial, job.rank_count());
        double quick = trial.kind == Trial::Kind::burst ? least_fraction : 1;
        double slow = trial.kind == Trial::Kind::burst ? 1 : least_fraction;
        for (int step = 0; step < halvings; ++step) {
            const double middle = (quick + slow) / 2;
            (predicted(job, traffic, with(middle)) < trial.seconds ? quick : slow) = middle;
        }
        model = with(quick);
    }
    return model;
}
} // namespace topomgr
