// start-up-benchmark [NODES [spec|tree]]: the CPU time of start_up_shared() in a job with 16 ranks on each
// node of a Gemini, or of a tree in Slurm's format.
//
// Threads stand for the ranks of the first four nodes, of which two run hwloc on this machine and two have a
// described layout. The other nodes' first messages are recorded beforehand, and their later ones are those
// of the fourth. The time includes copying every all-gather's result, and no network.
#include "topomgr/start_up.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <barrier>
#include <cstdio>
#include <ctime>
#include <deque>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

namespace {
using namespace topomgr;
using Texts = std::vector<std::string>;

constexpr int ranks_per_node = 16, live_nodes = 4, hosts_per_leaf = 32, runs = 7;

std::string host_of(int node) {
    const std::string digits = std::to_string(node);
    return "nid" + std::string(5 - digits.size(), '0') + digits;
}

JobOptions options_of(int node, const std::string& machine) {
    JobOptions options;
    options.machine = machine;
    options.node_layout = node < 2 ? "" : "xe6-interlagos";
    return options;
}

/// What a rank first sends, after its number, to its node if `reports` is empty, and else to the leaders.
std::string first_message(int rank, const std::string& machine, const Texts& reports) {
    const int node = rank / ranks_per_node;
    struct Sent {
        std::string bytes;
    };
    NodeRuntime runtime{rank, {}, [](const std::string& own) -> Texts { throw Sent{own}; }, {}};
    runtime.on_node = [&, is_first = true](const std::string& own) mutable {
        if (std::exchange(is_first, false)) {
            return Texts{std::to_string(node * ranks_per_node)};
        }
        return reports.empty() ? throw Sent{own} : reports;
    };
    try {
        start_up_shared(runtime, options_of(node, machine), host_of(node));
    } catch (const Sent& sent) {
        return sent.bytes;
    }
    std::abort();
}

std::string first_message_of_node(int node, const std::string& machine) {
    Texts reports;
    for (int place = 0; place < ranks_per_node; ++place) {
        reports.push_back(first_message(node * ranks_per_node + place, machine, {}));
    }
    return first_message(node * ranks_per_node, machine, reports);
}

struct Gathering {
    explicit Gathering(int members) : texts(members), barrier(members) {}

    Texts all_gather(int member, const std::string& own) {
        texts[member] = own;
        barrier.arrive_and_wait();
        Texts all = texts;
        barrier.arrive_and_wait();
        return all;
    }

    Texts texts;
    std::barrier<> barrier;
};

double thread_milliseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e3 * double(now.tv_sec) + 1e-6 * double(now.tv_nsec);
}

/// Of each live rank.
std::vector<double> time_start_up(const std::string& machine, const Texts& recorded) {
    Gathering leaders(live_nodes);
    std::deque<Gathering> nodes;
    for (int node = 0; node < live_nodes; ++node) {
        nodes.emplace_back(ranks_per_node);
    }
    std::array<std::string, live_nodes> memories;
    std::vector<double> times(std::size_t{live_nodes} * ranks_per_node);
    const auto run = [&](int rank) {
        const int node = rank / ranks_per_node, place = rank % ranks_per_node;
        NodeRuntime runtime{
            rank, [&](const std::string& own) { return nodes[node].all_gather(place, own); }, {}, {}};
        runtime.among_leaders = [&, is_first = true](const std::string& own) mutable {
            Texts all = leaders.all_gather(node, own);
            if (std::exchange(is_first, false)) {
                all.insert(all.end(), recorded.begin(), recorded.end());
            }
            all.resize(live_nodes + recorded.size(), std::string(all[live_nodes - 1]));
            return all;
        };
        runtime.share = [&](std::string_view bytes) -> std::string_view {
            if (place == 0) {
                memories[node] = bytes;
            }
            runtime.on_node("");
            return memories[node];
        };
        const double start = thread_milliseconds();
        const SharedJob shared = start_up_shared(runtime, options_of(node, machine), host_of(node));
        times[rank] = thread_milliseconds() - start;
        if (shared.job.rank_count() != (live_nodes + std::ssize(recorded)) * ranks_per_node) {
            std::abort();
        }
    };
    std::vector<std::jthread> threads;
    for (int rank = 0; rank < std::ssize(times); ++rank) {
        threads.emplace_back(run, rank);
    }
    threads.clear();
    return times;
}

void write_tree(const std::string& path, int nodes) {
    std::ofstream file(path);
    const int leaves = (nodes + hosts_per_leaf - 1) / hosts_per_leaf;
    for (int leaf = 0; leaf < leaves; ++leaf) {
        file << "SwitchName=l" << leaf << " Nodes=nid[" << host_of(leaf * hosts_per_leaf).substr(3) << '-'
             << host_of((leaf + 1) * hosts_per_leaf - 1).substr(3) << "]\n";
    }
    file << "SwitchName=top Switches=l[0-" << leaves - 1 << "]\n";
}

double median(std::vector<double> times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
}
} // namespace

int main(int argc, char** argv) {
    const int nodes = std::clamp(argc > 1 ? std::atoi(argv[1]) : 25'000, live_nodes, 27'648);
    const bool is_tree = argc > 2 && std::string(argv[2]) == "tree";
    const std::string tree = std::filesystem::temp_directory_path() / ("tree-" + std::to_string(getpid()));
    write_tree(tree, nodes);
    const std::string machine = is_tree ? tree : "gemini:24x24x24";
    Texts recorded;
    for (int node = live_nodes; node < nodes; ++node) {
        recorded.push_back(first_message_of_node(node, machine));
    }
    std::vector<double> first, others;
    for (int run = 0; run < runs; ++run) {
        const std::vector<double> times = time_start_up(machine, recorded);
        first.push_back(std::max(times[0], times[ranks_per_node]));
        others.push_back(*std::max_element(times.begin() + 1, times.begin() + ranks_per_node));
    }
    std::filesystem::remove(tree);
    std::printf(
        "%d ranks, median of %d runs: %.1f ms on a node's first rank, at most %.2f ms on its others\n",
        nodes * ranks_per_node, runs, median(first), median(others));
}
