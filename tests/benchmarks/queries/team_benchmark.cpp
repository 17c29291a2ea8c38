// How much sooner a team maps than one process. Threads stand in for the nodes, and each round between two
// reductions lasts as long as its slowest member computes, so the result needs no core per member.
#include "topomgr/job.hpp"
#include "topomgr/mapper.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <barrier>
#include <ctime>
#include <random>
#include <thread>

namespace {
using namespace topomgr;

double thread_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

/// A ring with random short cuts, which no grid folding fits.
TaskGraph irregular_graph(int tasks) {
    std::mt19937 random(1);
    std::vector<Edge> edges;
    for (int edge = 0; edge < 4 * tasks; ++edge) {
        edges.push_back({edge / 4, int((edge / 4 + random() % 100) % tasks), int(1 + random() % 100)});
    }
    return TaskGraph::from_edges(tasks, edges);
}

struct Outcome {
    double seconds = 0;
    std::vector<int> slots;
};

Outcome map_in_team(const TaskGraph& graph, const Allocation& allocation, int size) {
    Outcome outcome;
    std::vector<Proposal> proposals(size);
    std::vector<double> spent(size);
    Proposal best;
    std::barrier round(size, [&]() noexcept {
        outcome.seconds += std::ranges::max(spent);
        best = std::ranges::min(proposals, {},
                                [](const Proposal& one) { return std::pair(one.cost, one.candidate); });
    });
    const auto work = [&](int member) {
        double start = thread_seconds();
        const auto meet = [&](Proposal& proposal) {
            spent[member] = thread_seconds() - start;
            proposals[member] = proposal;
            round.arrive_and_wait();
            proposal = best;
            start = thread_seconds();
        };
        MapOptions options;
        options.team = {member, size, meet};
        const Mapping mapping = map_tasks(graph, allocation, options);
        Proposal none;
        meet(none);
        if (member == 0) {
            outcome.slots.assign(mapping.slots().begin(), mapping.slots().end());
        }
    };
    std::vector<std::jthread> members;
    for (int member = 0; member < size; ++member) {
        members.emplace_back(work, member);
    }
    members.clear();
    return outcome;
}

void team_mapping(benchmark::State& state) {
    JobOptions job;
    job.set("machine", "torus:8x4x4");
    job.set("ppn", "16");
    const Allocation allocation = make_allocation(job);
    const TaskGraph graph = irregular_graph(allocation.slot_count());
    for ([[maybe_unused]] auto iteration : state) {
        const Outcome alone = map_in_team(graph, allocation, 1);
        const Outcome team = map_in_team(graph, allocation, static_cast<int>(state.range(0)));
        state.counters["speedup"] = alone.seconds / team.seconds;
        if (alone.slots != team.slots) {
            state.SkipWithError("the team found another placement");
        }
    }
}

BENCHMARK(team_mapping)->ArgName("members")->Arg(4)->Arg(16)->Iterations(1)->Unit(benchmark::kMillisecond);
} // namespace
