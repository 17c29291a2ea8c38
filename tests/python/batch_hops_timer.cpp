// batch-hops-timer MACHINE PPN QUERIES: the least CPU seconds that the batch call takes on random ranks.
#include "topomgr/job.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <random>

int main(int argc, char** argv) {
    if (argc != 4) {
        return 2;
    }
    topomgr::JobOptions options;
    options.machine = argv[1];
    options.ppn = argv[2];
    const topomgr::TopoManager job = topomgr::make_topo_manager(options);
    std::vector<int> a(std::stoi(argv[3])), b(a.size()), hops(a.size());
    std::mt19937 random(1);
    for (std::vector<int>* ranks : {&a, &b}) {
        std::ranges::generate(*ranks, [&] { return static_cast<int>(random() % job.rank_count()); });
    }
    std::clock_t least = 0;
    for (int repeat = 0; repeat < 9; ++repeat) {
        const std::clock_t start = std::clock();
        job.hops(a, b, hops);
        const std::clock_t spent = std::clock() - start;
        least = repeat == 0 ? spent : std::min(least, spent);
    }
    std::printf("%g\n", static_cast<double>(least) / CLOCKS_PER_SEC);
}
