// A runtime that links only the query library, with a thread for a rank on each of n0, n1 and n2. It prints
// the hops from rank 0, whether its environment or binding has changed, how many threads and children got
// other answers, and the libraries that it has loaded.
#include "topomgr/error.hpp"
#include "topomgr/groups.hpp"
#include "topomgr/start_up.hpp"

#include <link.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <barrier>
#include <future>
#include <iostream>
#include <numeric>
#include <thread>

namespace {
using namespace topomgr;

std::string process_state() {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    std::string state(reinterpret_cast<const char*>(&cpus), sizeof cpus);
    for (char** entry = environ; *entry != nullptr; ++entry) {
        state.append(*entry) += '\n';
    }
    return state;
}

void bind_to_one_cpu() {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

TopoManager start_three_ranks() {
    std::vector<std::string> texts(3);
    std::barrier barrier(std::ssize(texts));
    const auto start = [&](int rank) {
        const AllGather all_gather = [&](const std::string& own) {
            texts[rank] = own;
            barrier.arrive_and_wait();
            std::vector<std::string> all = texts;
            barrier.arrive_and_wait();
            return all;
        };
        return start_up(rank, all_gather, JobOptions::from_environment(), 'n' + std::to_string(rank));
    };
    const auto second = std::async(std::launch::async, start, 1),
               third = std::async(std::launch::async, start, 2);
    return start(0);
}

/// It also starts up alone, which runs hwloc.
std::vector<int> answers(const TopoManager& job) {
    std::vector<int> ranks(job.rank_count()), all(ranks.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    job.hops(0, ranks, all);
    for (const int parent : spanning_tree(job, ranks)) {
        all.push_back(parent);
    }
    JobOptions alone;
    alone.machine = "switch:";
    const AllGather only_me = [](const std::string& own) { return std::vector{own}; };
    all.push_back(start_up(0, only_me, alone).rank_count());
    return all;
}

bool child_agrees(const TopoManager& job, const std::vector<int>& expected) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(answers(job) == expected ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
}

int disagreements(const TopoManager& job, const std::vector<int>& expected) {
    std::atomic<int> count = 0;
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&](const std::stop_token& stop) {
            do {
                count += answers(job) == expected ? 0 : 1;
            } while (!stop.stop_requested());
        });
    }
    for (int child = 0; child < 4; ++child) {
        count += child_agrees(job, expected) ? 0 : 1;
    }
    threads.clear();
    return count;
}
} // namespace

int main() try {
    bind_to_one_cpu();
    const std::string before = process_state();
    const std::vector<int> expected = answers(start_three_ranks());
    std::cout << expected[0] << ' ' << expected[1] << ' ' << expected[2];
    // A new job, whose routes are not yet worked out.
    const int others = disagreements(start_three_ranks(), expected);
    std::cout << '\n' << (process_state() == before ? "unchanged" : "changed") << '\n' << others << '\n';
    const auto print_name = [](dl_phdr_info* library, std::size_t, void*) {
        std::cout << library->dlpi_name << ' ';
        return 0;
    };
    dl_iterate_phdr(print_name, nullptr);
} catch (const topomgr::Error& error) {
    std::cout << error.what() << '\n';
}
