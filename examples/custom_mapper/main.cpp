// Adds a mapper of one's own to the portfolio, and compares it with the others.
#include "topomgr/cost.hpp"
#include "topomgr/job.hpp"
#include "topomgr/mapper.hpp"
#include "topomgr/stencil.hpp"

#include <algorithm>
#include <iostream>
#include <numeric>

using namespace topomgr;

namespace {
/// Tasks in order, onto nodes sorted by their coordinates.
Mapping by_coordinates(const TaskGraph& graph, const Allocation& allocation, const MapOptions& /*options*/) {
    const auto position = [&](int slot) {
        return allocation.network().coordinates(allocation.nodes()[allocation.node_of(slot)]);
    };
    std::vector<std::int32_t> slots(allocation.slot_count());
    std::iota(slots.begin(), slots.end(), 0);
    std::stable_sort(slots.begin(), slots.end(), [&](int a, int b) { return position(a) < position(b); });
    slots.resize(graph.task_count());
    return {std::move(slots), allocation.slot_count()};
}
} // namespace

int main() {
    JobOptions job;
    job.machine = "gemini:11x6x8";
    job.hosts = "nid[00400-00415,00010-00017,00700-00707]";
    job.ppn = "16";
    const Allocation allocation = make_allocation(job);
    const TaskGraph halo = parse_stencil("8x8x8");

    MapOptions options;
    options.extra_mappers = {by_coordinates};
    const std::int64_t alone =
        hop_cost(halo, allocation, by_coordinates(halo, allocation, options)).hop_bytes;
    const std::int64_t together = hop_cost(halo, allocation, map_tasks(halo, allocation, options)).hop_bytes;
    std::cout << "our own mapper: " << alone << " hop-bytes\nwith the portfolio: " << together << '\n';
    return together <= alone ? 0 : 1;
}
