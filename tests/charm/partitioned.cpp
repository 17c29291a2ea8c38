// partitioned PROCESS THREADS HOSTS SIZES [install]: the calls that one process of Charm++ makes as it starts
// with partitions of these sizes, and what it knows afterwards. HOSTS has a number for each process. With
// `install`, the job of the TOPOMGR_ variables stands for one that was started up.
#include "spanningTree.h"
#include "topomgr/c/topomgr.h"

#include <cstdlib>
#include <iostream>
#include <numeric>
#include <sstream>

PretendConverse pretend;

namespace {
std::vector<int> numbers_in(const char* text) {
    std::vector<int> numbers;
    std::istringstream fields(text);
    for (int number = 0; fields >> number;) {
        numbers.push_back(number);
    }
    return numbers;
}

void print(const char* name, const std::vector<int>& numbers) {
    std::cout << name;
    for (const int number : numbers) {
        std::cout << ' ' << number;
    }
    std::cout << '\n';
}

void install_described_job(int process) {
    topomgr_job* job = nullptr;
    topomgr_job_describe(nullptr, &job);
    TopoManager_install(job, process);
    topomgr_job_free(job);
    unsetenv("TOPOMGR_HOSTS");
    unsetenv("TOPOMGR_MACHINE");
}

void enter_partition(int process) {
    std::vector<int> order(pretend.members.size());
    TopoManager_init();
    TopoManager_createPartitions(3, static_cast<int>(pretend.sizes.size()), order.data());
    TopoManager_free();
    pretend.type = PARTITION_OTHER;
    auto first = order.begin();
    for (const int size : pretend.sizes) {
        const auto own = std::find(first, first + size, process);
        if (own != first + size) {
            pretend.members.assign(first, first + size);
            pretend.own = static_cast<int>(own - first);
        }
        first += size;
    }
}
} // namespace

int main(int argc, char** argv) try {
    const int process = std::atoi(argv[1]);
    pretend = {PARTITION_SINGLETON, process, std::atoi(argv[2]),
               numbers_in(argv[3]), {},      numbers_in(argv[4])};
    pretend.members.resize(pretend.hosts.size());
    std::iota(pretend.members.begin(), pretend.members.end(), 0);
    if (argc > 5) {
        install_described_job(process);
    }
    enter_partition(process);
    TopoManager_init();
    TopoManager_reset();
    const CmiSpanningTreeInfo* const tree = ST_RecursivePartition_getTreeInfo(0);
    // Charm++ goes on using its tree after this.
    TopoManager_reset();

    const TopoManager machine;
    std::vector<int> hops;
    for (int pe = 0; pe < CmiNumNodes() * pretend.threads; ++pe) {
        hops.push_back(machine.getHopsBetweenRanks(0, pe));
    }
    print("members", pretend.members);
    print("hops", hops);
    print("dims", {machine.getDimNX(), machine.getDimNY(), machine.getDimNZ(), machine.getDimNT()});
    print("topology", {machine.haveTopologyInfo()});
    print("parent", {tree->parent});
    print("children", {tree->children, tree->children + tree->child_count});
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
