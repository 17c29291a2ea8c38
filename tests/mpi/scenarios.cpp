// scenarios NAME...: runs each on MPI_COMM_WORLD. Rank 0 prints a JSON list of what every rank saw.
#include "mappers/renumbering/renumbering.hpp"
#include "topomgr/error.hpp"
#include "topomgr/mpi/reorder.hpp"
#include "topomgr/mpi/start_up.hpp"
#include "topomgr/mpi/topomgr_mpi.h"
#include "topomgr/timing.hpp"

#include <nlohmann/json.hpp>

#include <dlfcn.h>
#include <fstream>
#include <iostream>
#include <map>
#include <random>
#include <sched.h>
#include <sstream>

namespace {
using namespace topomgr;
using nlohmann::json;

int hwloc_loads = 0;
int rank = 0;
int size = 0;
/// Lives until after MPI_Finalize.
std::optional<TopoManager> survivor;

bool is_in_shared_memory(const void* pointer) {
    std::ifstream maps("/proc/self/maps");
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    for (std::string line; std::getline(maps, line);) {
        std::uintptr_t first = 0, end = 0;
        char dash = 0;
        std::string permissions;
        std::istringstream(line) >> std::hex >> first >> dash >> end >> permissions;
        if (first <= address && address < end) {
            return permissions.back() == 's';
        }
    }
    return false;
}

/// The world ranks of a communicator, which it frees.
json members(MPI_Comm comm) {
    if (comm == MPI_COMM_NULL) {
        return nullptr;
    }
    int count = 0;
    MPI_Comm_size(comm, &count);
    std::vector<int> ranks(count);
    MPI_Allgather(&rank, 1, MPI_INT, ranks.data(), 1, MPI_INT, comm);
    MPI_Comm_free(&comm);
    return ranks;
}

/// Also moves each rank's old number as its data, as the report says to.
json describe(const mpi::Reordered& result) {
    int data = -1;
    MPI_Sendrecv(&rank, 1, MPI_INT, result.send_to, 0, &data, 1, MPI_INT, result.rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    return {{"rank", result.rank},
            {"data", data},
            {"moved", result.moved},
            {"off_node", {result.before.off_node_bytes, result.after.off_node_bytes}},
            {"hop_bytes", {result.before.hop_bytes, result.after.hop_bytes}},
            {"members", members(result.comm)}};
}

json start() {
    hwloc_loads = 0;
    const TopoManager job = mpi::start_up(MPI_COMM_WORLD);
    const Location at = job.locate(rank);
    survivor = job;
    return {{"host", job.allocation().host(at.node)},
            {"t", at.t},
            {"hops", job.hops(0, rank)},
            {"cpus", job.allocation().inside(at.node)->bindings[at.place].cpus},
            {"caveats", caveats(job)},
            {"discovered", hwloc_loads > 0},
            {"shared", is_in_shared_memory(job.allocation().nodes().data())}};
}

json release() {
    mpi::release(MPI_COMM_WORLD);
    return {{"hops", survivor->hops(0, rank)},
            {"shared", is_in_shared_memory(survivor->allocation().nodes().data())}};
}

/// Odd and even ranks, each in reverse.
json halves() {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    int own = 0, count = 0;
    MPI_Comm_rank(half, &own);
    MPI_Comm_size(half, &count);
    const TopoManager job = mpi::start_up(half);
    const mpi::Reordered ring = mpi::cart_create(half, std::vector{count}, std::vector{1});
    MPI_Comm_free(&half);
    return {{"host", job.allocation().host(job.node_of(own))},
            {"t", job.locate(own).t},
            {"off_node", {ring.before.off_node_bytes, ring.after.off_node_bytes}},
            {"members", members(ring.comm)}};
}

json splits() {
    return {{"die", members(mpi::split(MPI_COMM_WORLD, Level::die))},
            {"node", members(mpi::split(MPI_COMM_WORLD, Level::node))},
            {"leaf", members(mpi::split(MPI_COMM_WORLD, Level::leaf_switch))},
            {"compact", members(mpi::split_compact(MPI_COMM_WORLD, std::min(size, 2)))}};
}

std::vector<Edge> irregular_sends(int from) {
    std::mt19937 random(from);
    std::vector<Edge> sends(3);
    for (Edge& send : sends) {
        send = {from, int(random() % size), int(random() % 1000)};
    }
    return sends;
}

json team_and_alone() {
    json result = describe(mpi::reorder(MPI_COMM_WORLD, irregular_sends(rank)));
    std::vector<Edge> all;
    for (int from = 0; from < size; ++from) {
        std::ranges::copy(irregular_sends(from), std::back_inserter(all));
    }
    const TaskGraph graph = TaskGraph::from_sends(size, all);
    const TopoManager job = mpi::job_of(MPI_COMM_WORLD);
    MapOptions options;
    for (options.seed = 1; options.seed <= 2; ++options.seed) {
        const Mapping alone = renumber_ranks(graph, job.allocation(), options).placement;
        result["alone"].push_back(std::vector(alone.slots().begin(), alone.slots().end()));
        result["seconds"].push_back(
            predict_seconds(graph, job.allocation(), alone, TimeModel(job.allocation().network())));
    }
    return result;
}

json failing_member() {
    MapOptions options;
    options.mapper = rank == 1 ? "no-such-mapper" : "auto";
    return describe(mpi::reorder(MPI_COMM_WORLD, irregular_sends(rank), options));
}

json through_c() {
    const int next = (rank + 1) % size;
    const std::int64_t bytes = 5'000'000'000;
    MPI_Comm comm = MPI_COMM_NULL;
    topomgr_reordering report{};
    const int refused =
        topomgr_mpi_reorder(MPI_COMM_WORLD, 1, rank == 2 ? nullptr : &next, &bytes, 0, &comm, &report);
    const std::string message = topomgr_last_error();
    const int status =
        topomgr_mpi_reorder(MPI_COMM_WORLD, 1, &next, &bytes, TOPOMGR_EFFORT_DEFAULT, &comm, &report);
    return {{"statuses", {refused, status}},
            {"message", message},
            {"members", members(comm)},
            {"off_node", {report.off_node_bytes_before, report.off_node_bytes_after}}};
}

json ring_of(int length) {
    return describe(mpi::cart_create(MPI_COMM_WORLD, std::vector{length}, std::vector{1}));
}

const std::map<std::string, json (*)()> scenarios{
    {"start", start},
    {"release", release},
    {"halves", halves},
    {"splits", splits},
    {"team_and_alone", team_and_alone},
    {"failing_member", failing_member},
    {"through_c", through_c},
    {"ring", [] { return ring_of(size); }},
    {"short_ring", [] { return ring_of(size - 1); }},
    {"unequal_rings", [] { return ring_of(rank == 2 ? size - 1 : size); }},
    {"bad_edge",
     [] {
         return describe(mpi::reorder(MPI_COMM_WORLD, std::vector<Edge>{{0, rank == 2 ? size : 0}}));
     }},
};

/// Binds all but rank 2 to one CPU each, the last CPU first.
void bind() {
    cpu_set_t set{};
    sched_getaffinity(0, sizeof set, &set);
    std::vector<int> cpus;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &set)) {
            cpus.push_back(cpu);
        }
    }
    CPU_ZERO(&set);
    CPU_SET(rank % 2 == 0 ? cpus.back() : cpus.front(), &set);
    if (rank != 2) {
        sched_setaffinity(0, sizeof set, &set);
    }
}

void print_all(const json& own) {
    std::string text = own.dump();
    constexpr int longest = 1 << 14;
    text.resize(longest, ' ');
    std::string all(std::size_t{longest} * size, ' ');
    MPI_Gather(text.data(), longest, MPI_CHAR, all.data(), longest, MPI_CHAR, 0, MPI_COMM_WORLD);
    json list;
    for (std::size_t start = 0; rank == 0 && start < all.size(); start += longest) {
        list.push_back(json::parse(all.substr(start, longest)));
    }
    if (rank == 0) {
        std::cout << list << '\n';
    }
}
} // namespace

extern "C" TOPOMGR_API int hwloc_topology_load(void* topology) {
    ++hwloc_loads;
    return reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "hwloc_topology_load"))(topology);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    json seen;
    for (const std::string name : std::span(argv + 1, argv + argc)) {
        try {
            seen[name] = name == "bind" ? (bind(), json()) : scenarios.at(name)();
        } catch (const InputError& error) {
            seen[name] = error.what();
        }
    }
    print_all(seen);
    const int hops = survivor ? survivor->hops(0, rank) : 0;
    MPI_Finalize();
    return survivor &&
           (survivor->hops(0, rank) != hops || is_in_shared_memory(survivor->allocation().nodes().data()));
}
