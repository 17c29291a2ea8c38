#include "topomgr/charm/TopoManager.h"
#include "topomgr/charm/instance.hpp"

#include <algorithm>
#include <numeric>

using topomgr::c::array;
using topomgr::charm::Machine;
using topomgr::charm::narrow_distance;
using topomgr::charm::Point;

namespace {
std::shared_ptr<const Machine> explicit_torus(int x, int y, int z, int t) {
    topomgr::JobOptions options;
    options.machine = "torus:" + std::to_string(x) + 'x' + std::to_string(y) + 'x' + std::to_string(z);
    options.ppn = std::to_string(t);
    return std::make_shared<const Machine>(topomgr::charm::Pes{make_topo_manager(options)}, true);
}
} // namespace

TopoManager::TopoManager() : machine_(topomgr::charm::shared_machine()) {}

TopoManager::TopoManager(int NX, int NY, int NZ, int NT) : machine_(explicit_torus(NX, NY, NZ, NT)) {}

int TopoManager::getDimNX() const {
    return getDimSize(0);
}

int TopoManager::getDimNY() const {
    return getDimSize(1);
}

int TopoManager::getDimNZ() const {
    return machine_->xyz_extents()[2];
}

int TopoManager::getDimNT() const {
    return machine_->t_size();
}

int TopoManager::getDimX() const {
    return machine_->is_one_switch() ? machine_->job().rank_count() : getDimNX() * getDimNT();
}

int TopoManager::getNumDims() const {
    return machine_->axis_count();
}

int TopoManager::getDimSize(unsigned int i) const {
    return i < machine_->axes().size() ? machine_->axes()[i].extent : -1;
}

bool TopoManager::haveTopologyInfo() const {
    return !machine_->is_explicit() && !machine_->is_one_switch();
}

void TopoManager::rankToCoordinates(int pe, std::vector<int>& coords) const {
    const Point point = machine_->coordinates(pe);
    coords.assign(point.begin(), point.begin() + getNumDims() + 1);
}

void TopoManager::rankToCoordinates(int pe, int& x, int& y, int& z) const {
    int t = 0;
    rankToCoordinates(pe, x, y, z, t);
    if (machine_->is_explicit()) {
        x = t + getDimNT() * x;
    }
}

void TopoManager::rankToCoordinates(int pe, int& x, int& y, int& z, int& t) const {
    const std::array<int, 4> point = machine_->xyzt(pe);
    x = point[0];
    y = point[1];
    z = point[2];
    t = point[3];
}

void TopoManager::rankToCoordinates(int pe, int& a, int& b, int& c, int& d, int& e, int& t) const {
    const Point point = machine_->coordinates(pe);
    a = point[0];
    b = point[1];
    c = point[2];
    d = getNumDims() > 3 ? point[3] : 0;
    e = folded(*machine_, point, 4);
    t = point[getNumDims()];
}

int TopoManager::coordinatesToRank(int x, int y, int z) const {
    return machine_->is_explicit() ? coordinatesToRank(x / getDimNT(), y, z, x % getDimNT())
                                   : coordinatesToRank(x, y, z, 0);
}

int TopoManager::coordinatesToRank(int x, int y, int z, int t) const {
    return machine_->pe_at_xyz(std::array{x, y, z}.data(), t);
}

int TopoManager::coordinatesToRank(int a, int b, int c, int d, int e, int t) const {
    return machine_->pe_at_folded({a, b, c, d, e}, 4, t);
}

int TopoManager::getHopsBetweenRanks(int pe1, int pe2) const {
    return machine_->job().hops(pe1, pe2);
}

int TopoManager::getHopsBetweenRanks(int* pe1, int pe2) const {
    return machine_->hops_from(&topomgr::c::required(pe1), pe2);
}

int TopoManager::absX(int d) const {
    return narrow_distance(machine_->distance_along(0, d));
}

int TopoManager::absY(int d) const {
    return narrow_distance(machine_->distance_along(1, d));
}

int TopoManager::absZ(int d) const {
    return narrow_distance(machine_->axis_count() == 3 ? machine_->distance_along(2, d)
                                                       : std::abs(std::int64_t{d}));
}

int TopoManager::pickClosestRank(int mype, int* pes, int n) const {
    return machine_->job().nearest(mype, array(pes, n));
}

void TopoManager::sortRanksByHops(int pe, int* pes, int* idx, int n) const {
    std::ranges::copy(machine_->job().order_by_distance(pe, array(pes, n)), array(idx, n).begin());
}

void TopoManager::sortRanksByHops(int* pe, int* pes, int* idx, int n) const {
    std::vector<int> hops;
    for (const int candidate : array(pes, n)) {
        hops.push_back(getHopsBetweenRanks(pe, candidate));
    }
    const std::span<int> order = array(idx, n);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return hops[a] < hops[b]; });
}

int TopoManager::areNeighbors(int pe1, int pe2, int pe3, int distance) const {
    if (!machine_->is_grid()) {
        // In a tree, this is the distance to the middle of the way between the other two.
        const int farther = std::max(getHopsBetweenRanks(pe1, pe2), getHopsBetweenRanks(pe1, pe3));
        return farther - getHopsBetweenRanks(pe2, pe3) / 2 <= distance ? 1 : 0;
    }
    Point middle = machine_->coordinates(pe2);
    const Point other = machine_->coordinates(pe3);
    for (int axis = 0; axis < getNumDims(); ++axis) {
        const topomgr::Axis& ring = machine_->axes()[axis];
        const bool goes_round = ring.wraps && 2 * std::abs(middle[axis] - other[axis]) > ring.extent;
        middle[axis] = (middle[axis] + other[axis] + (goes_round ? ring.extent : 0)) / 2 % ring.extent;
    }
    return machine_->hops_from(middle.data(), pe1) <= distance ? 1 : 0;
}

void TopoManager::printAllocation(FILE* fp) const {
    const int pes = machine_->job().rank_count();
    std::fprintf(
        &topomgr::c::required(fp),
        "Topology Info-\nNumPes -  %d\nDims - %d %d %d\nGlobalPe/GlobalNode - LocalPe/LocalNode - x y z t\n",
        pes, getDimNX(), getDimNY(), getDimNZ());
    for (int pe = 0; pe < pes; ++pe) {
        int x = 0, y = 0, z = 0, t = 0;
        rankToCoordinates(pe, x, y, z, t);
        const int process = pe / machine_->threads();
        const int global = machine_->global_process(process);
        const int global_pe = pe + (global - process) * machine_->threads();
        std::fprintf(fp, "%d/%d - %d/%d - %d %d %d %d\n", global_pe, global, pe, process, x, y, z, t);
    }
}
