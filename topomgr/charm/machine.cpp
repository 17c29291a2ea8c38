#include "topomgr/charm/machine.hpp"

#include "topomgr/error.hpp"
#include "topomgr/queries/dense_grid.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <string>

namespace topomgr::charm {
int narrow_distance(std::int64_t hops) {
    if (hops > INT_MAX) {
        throw InputError("a distance of " + std::to_string(hops) + " lies far outside the machine");
    }
    return static_cast<int>(hops);
}

int folded(const Machine& machine, const Point& point, int last) {
    int position = 0;
    for (int axis = machine.axis_count() - 1; axis >= last; --axis) {
        position = position * machine.axes()[axis].extent + point[axis];
    }
    return position;
}

Machine::Machine(Pes pes, bool is_explicit)
    : pes_(std::move(pes)), is_explicit_(is_explicit),
      is_one_switch_(job().allocation().network().kind() == "switch"),
      is_grid_(job().allocation().network().shape() == NetworkShape::grid),
      network_axes_(static_cast<int>(job().allocation().network().axes().size())) {
    if (is_grid_) {
        take_machines_axes();
    } else if (is_one_switch_) {
        std::vector<std::int32_t> host_of_pe(job().rank_count());
        for (int pe = 0; pe < job().rank_count(); ++pe) {
            host_of_pe[pe] = job().node_of(pe);
        }
        take_box({job().allocation().node_count(), 1, 1}, host_of_pe);
    } else {
        const DenseGrid grid = dense_grid(job());
        take_box(grid.extents, grid.cell_of_rank);
    }
    index_sites();
}

void Machine::take_machines_axes() {
    const Allocation& hosts = job().allocation();
    axes_ = hosts.network().axes();
    axes_.resize(std::max(3, network_axes_), {"", 1, true});
    std::vector<std::int32_t> site_of_host(hosts.node_count(), -1), site_of_pe(job().rank_count());
    for (int host = 0; host < hosts.node_count(); ++host) {
        const std::vector<int> at = hosts.network().coordinates(hosts.nodes()[host]);
        std::int32_t& site = site_of_host[first_node_at(at).value()];
        if (site < 0) {
            site = static_cast<std::int32_t>(xyz_of_site_.size());
            Point point{};
            std::ranges::copy(at, point.begin());
            xyz_of_site_.push_back({point[0], point[1], folded(*this, point, 2)});
        }
        site_of_host[host] = site;
    }
    for (int pe = 0; pe < job().rank_count(); ++pe) {
        site_of_pe[pe] = site_of_host[job().node_of(pe)];
    }
    sites_ = Grouping(site_of_pe, static_cast<int>(xyz_of_site_.size()));
}

void Machine::take_box(std::array<int, 3> extents, std::span<const std::int32_t> site_of_pe) {
    const auto [nx, ny, nz] = extents;
    // Charm++'s programs expect to find a ring of hosts where no network is known. Hops never come from it.
    axes_ = {{"", nx, is_one_switch_}, {"", ny, is_one_switch_}, {"", nz, is_one_switch_}};
    for (int site = 0; site < nx * ny * nz; ++site) {
        xyz_of_site_.push_back({site % nx, site / nx % ny, site / nx / ny});
    }
    sites_ = Grouping(site_of_pe, nx * ny * nz);
}

void Machine::index_sites() {
    xyz_extents_ = {axes_[0].extent, axes_[1].extent, 1};
    for (const Axis& axis : std::span(axes_).subspan(2)) {
        xyz_extents_[2] *= axis.extent;
    }
    const auto [nx, ny, nz] = xyz_extents_;
    if (const double places = double(nx) * ny * nz;
        axis_count() == 3 && places <= 16.0 * double(xyz_of_site_.size())) {
        site_at_xyz_.assign(static_cast<std::size_t>(places), -1);
        for (int site = 0; const auto& [x, y, z] : xyz_of_site_) {
            site_at_xyz_[(x * ny + y) * nz + z] = site++;
        }
    }
}

std::optional<int> Machine::first_node_at(std::span<const int> coordinates) const {
    for (int port = 0, ports = job().allocation().network().port_count(); port < ports; ++port) {
        if (const auto node = job().node_at(coordinates, port)) {
            return node;
        }
    }
    return std::nullopt;
}

Point Machine::coordinates(int pe) const {
    Point point{};
    const std::array<int, 4> three = xyzt(pe);
    if (axis_count() == 3) {
        std::ranges::copy(three, point.begin());
    } else {
        job().coordinates(pe, std::span(point).first(network_axes_ + 1));
        point[network_axes_] = three.back();
    }
    return point;
}

std::array<int, 4> Machine::xyzt(int pe) const {
    if (pe < 0 || pe >= job().rank_count()) {
        throw InputError("there is no PE " + std::to_string(pe) + "; the job has PEs 0.." +
                         std::to_string(job().rank_count() - 1) +
                         (job().rank_count() == 1
                              ? "; describe it with TOPOMGR_MACHINE, or call TopoManager_startUp"
                              : ""));
    }
    const auto [x, y, z] = xyz_of_site_[sites_.group_of(pe)];
    return {x, y, z, sites_.position_of(pe)};
}

int Machine::site_at(const int* coordinates) const {
    std::size_t index = 0;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        if (coordinates[axis] < 0 || coordinates[axis] >= axes_[axis].extent) {
            return -1;
        }
        index = index * axes_[axis].extent + coordinates[axis];
    }
    if (!site_at_xyz_.empty()) {
        return site_at_xyz_[index];
    }
    const auto host = first_node_at({coordinates, static_cast<std::size_t>(network_axes_)});
    return host ? sites_.group_of(job().allocation().slot_at(*host, 0)) : -1;
}

int Machine::pe_at(const int* coordinates, int t) const {
    const int site = site_at(coordinates);
    return site >= 0 && t >= 0 && t < sites_.size(site) ? sites_.member(site, t) : -1;
}

int Machine::pe_at_folded(Point point, int last, int t) const {
    for (int axis = last; axis + 1 < axis_count(); ++axis) {
        point[axis + 1] = point[axis] / axes_[axis].extent;
        point[axis] %= axes_[axis].extent;
    }
    const bool is_beyond =
        std::any_of(point.begin() + axis_count(), point.end(), [](int c) { return c != 0; });
    return is_beyond ? -1 : pe_at(point.data(), t);
}

std::int64_t Machine::distance_along(int axis, std::int64_t offset) const {
    const int extent = axes_[axis].extent;
    const std::int64_t gap = std::abs(offset % extent);
    return axes_[axis].wraps ? std::min(gap, extent - gap) : std::abs(offset);
}

int Machine::hops_from(const int* coordinates, int pe) const {
    if (!is_grid_) {
        const int origin = pe_at(coordinates, 0);
        if (origin < 0) {
            throw InputError("on a " + job().allocation().network().kind() +
                             ", hops are measured only from coordinates at which the job has a PE");
        }
        return job().hops(origin, pe);
    }
    const Point goal = this->coordinates(pe);
    std::int64_t hops = 0;
    for (int axis = 0; axis < axis_count(); ++axis) {
        hops += distance_along(axis, std::int64_t{goal[axis]} - coordinates[axis]);
    }
    return narrow_distance(hops);
}

int Machine::first_pe_of(int process) const {
    if (process < 0 || process >= process_count()) {
        throw InputError("there is no process " + std::to_string(process) + "; the job has processes 0.." +
                         std::to_string(process_count() - 1));
    }
    return process * threads();
}
} // namespace topomgr::charm
