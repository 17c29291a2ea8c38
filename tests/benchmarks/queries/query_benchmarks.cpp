// TopoManager against Charm++'s layout. Both sides take turns within each iteration, so that a busy machine
// slows them alike; `speedup` is the baseline's CPU time over ours.
#include "tests/benchmarks/queries/four_arrays.hpp"
#include "topomgr/job.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <ctime>
#include <malloc.h>
#include <random>

namespace {
using namespace topomgr;

enum Order { block, cyclic, shuffled };
constexpr int ranks_per_node = 16;

struct Launch {
    std::shared_ptr<const Network> network;
    FourArrays::Point extents;
    std::vector<NodeId> nodes;
    std::vector<int> node_numbers;
    std::vector<FourArrays::Point> routers;

    explicit Launch(const benchmark::State& state) {
        const auto ranks = static_cast<int>(state.range(0));
        JobOptions options;
        options.machine = ranks == 16'896 ? "gemini:11x6x8" : "gemini:24x24x24";
        network = make_allocation(options).shared_network();
        extents = {network->axes()[0].extent, network->axes()[1].extent, network->axes()[2].extent};
        const int count = ranks / ranks_per_node;
        for (int node = 0; node < count; ++node) {
            const std::vector<int> at = network->coordinates(NodeId{node});
            routers.push_back({at[0], at[1], at[2]});
        }
        for (int rank = 0; rank < ranks; ++rank) {
            node_numbers.push_back(state.range(1) == cyclic ? rank % count : rank / ranks_per_node);
        }
        if (state.range(1) == shuffled) {
            std::shuffle(node_numbers.begin(), node_numbers.end(), std::mt19937(1));
        }
        for (const int node : node_numbers) {
            nodes.push_back(NodeId{node});
        }
    }
    [[nodiscard]] TopoManager ours() const { return TopoManager(Allocation(network, nodes)); }
    [[nodiscard]] FourArrays baseline() const { return {extents, node_numbers, routers}; }
};

std::vector<int> random_ranks(const benchmark::State& state, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<int> ranks(1 << 20);
    std::generate(ranks.begin(), ranks.end(), [&] { return random() % state.range(0); });
    return ranks;
}

template <class Work>
double cpu_nanoseconds(const Work& work) {
    timespec start{}, end{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    work();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return 1e9 * double(end.tv_sec - start.tv_sec) + double(end.tv_nsec - start.tv_nsec);
}

/// Reports the median time of each side for one of `items`.
template <class Ours, class Baseline>
void race(benchmark::State& state, std::size_t items, const Ours& ours, const Baseline& baseline) {
    std::vector<double> our_times, baseline_times;
    for ([[maybe_unused]] auto iteration : state) {
        our_times.push_back(cpu_nanoseconds(ours));
        baseline_times.push_back(cpu_nanoseconds(baseline));
    }
    const auto median = [&](std::vector<double>& times) {
        std::sort(times.begin(), times.end());
        return times[times.size() / 2] / double(items);
    };
    state.counters["ours_ns"] = median(our_times);
    state.counters["baseline_ns"] = median(baseline_times);
    state.counters["speedup"] = median(baseline_times) / median(our_times);
}

template <bool batch>
void hops(benchmark::State& state) {
    const Launch launch(state);
    const TopoManager job = launch.ours();
    const FourArrays arrays = launch.baseline();
    const std::vector<int> a = random_ranks(state, 1), b = random_ranks(state, 2);
    std::vector<int> ours(a.size()), theirs(a.size());
    const auto one_by_one = [&](const auto& table, std::vector<int>& out) {
        std::transform(a.begin(), a.end(), b.begin(), out.begin(),
                       [&](int x, int y) { return table.hops(x, y); });
    };
    race(
        state, a.size(), [&] { batch ? job.hops(a, b, ours) : one_by_one(job, ours); },
        [&] { one_by_one(arrays, theirs); });
    if (ours != theirs) {
        state.SkipWithError("the two sides disagree");
    }
}

void one_hop_query(benchmark::State& state) {
    hops<false>(state);
}

void batch_hop_queries(benchmark::State& state) {
    hops<true>(state);
}

void sort_1000_ranks(benchmark::State& state) {
    constexpr std::size_t length = 1000, lists = 100;
    const Launch launch(state);
    const TopoManager job = launch.ours();
    const FourArrays arrays = launch.baseline();
    const std::vector<int> ranks = random_ranks(state, 1);
    std::vector<int> order(length);
    const auto each_list = [&](const auto& sort) {
        for (std::size_t list = 0; list < lists; ++list) {
            sort(ranks[list], std::span(ranks).subspan(list * length, length));
        }
    };
    race(
        state, lists,
        [&] { each_list([&](int from, auto list) { order = job.order_by_distance(from, list); }); },
        [&] { each_list([&](int from, auto list) { arrays.sort_by_hops(from, list, order); }); });
}

/// The mean over `copies`, as the allocator counts the small blocks that it caches as in use.
template <class Make>
double heap_kept_by(int copies, const Make& make) {
    const auto in_use = [] { return double(mallinfo2().uordblks + mallinfo2().hblkhd); };
    const double before = in_use();
    std::vector<decltype(make())> kept;
    kept.reserve(copies);
    std::generate_n(std::back_inserter(kept), copies, make);
    return (in_use() - before) / copies;
}

void build_tables(benchmark::State& state) {
    const Launch launch(state);
    race(
        state, 1, [&] { benchmark::DoNotOptimize(launch.ours()); },
        [&] { benchmark::DoNotOptimize(launch.baseline()); });
    // A launch of its own, so that the network counts too.
    state.counters["ours_bytes"] =
        heap_kept_by(state.range(0) < 1000 ? 200 : 2, [&] { return Launch(state).ours(); });
    state.counters["baseline_bytes"] = heap_kept_by(1, [&] { return launch.baseline(); });
}

void sizes_and_orders(benchmark::internal::Benchmark* family) {
    family->ArgNames({"ranks", "order"})->ArgsProduct({{16'896, 400'000}, {block, cyclic, shuffled}});
    family->Unit(benchmark::kMillisecond);
}

BENCHMARK(one_hop_query)->Apply(sizes_and_orders);
BENCHMARK(batch_hop_queries)->Apply(sizes_and_orders);
BENCHMARK(sort_1000_ranks)->Apply(sizes_and_orders);
BENCHMARK(build_tables)->Apply(sizes_and_orders)->Args({32, block});
} // namespace
