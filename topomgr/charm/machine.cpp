#include "topomgr/charm/machine.hpp"

#include "topomgr/error.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <string>

namespace topomgr::charm {
TopoManager job_of_pes(const TopoManager& job, int pes, int pes_per_rank) {
    if (pes == job.rank_count() && pes_per_rank == 1 && job.mapping().is_identity()) {
        return job;
    }
    std::vector<NodeId> nodes(pes);
    for (int pe = 0; pe < pes; ++pe) {
        nodes[pe] = job.allocation().nodes()[job.node_of(pe / pes_per_rank)];
    }
    return TopoManager(Allocation(job.allocation().shared_network(), nodes));
}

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

Machine::Machine(const TopoManager& job, int threads, bool is_explicit)
    : job_(job), threads_(threads), is_explicit_(is_explicit),
      is_one_switch_(job.allocation().network().kind() == "switch"),
      is_grid_(job.allocation().network().shape() == NetworkShape::grid),
      axes_(job.allocation().network().axes()), network_axes_(axis_count()),
      ports_(job.allocation().network().port_count()), sites_(merge_ports()) {
    axes_.resize(std::max(3, network_axes_), {"", 1, true});
    // Charm++'s programs expect to find a ring of hosts where no network is known. Hops never come from it.
    axes_[0].wraps |= is_one_switch_;
    index_sites();
}

void Machine::index_sites() {
    const double places = double(axes_[0].extent) * axes_[1].extent * axes_[2].extent;
    if (axis_count() == 3 && places <= 16.0 * sites_.node_count()) {
        site_at_xyz_.assign(static_cast<std::size_t>(places), -1);
    }
    xyz_of_site_.reserve(sites_.node_count());
    for (int site = 0; site < sites_.node_count(); ++site) {
        t_size_ = std::max(t_size_, sites_.slots_on(site));
        const Point at = coordinates(sites_.slot_at(site, 0));
        xyz_of_site_.push_back({at[0], at[1], folded(*this, at, 2)});
        if (!site_at_xyz_.empty()) {
            site_at_xyz_[(at[0] * axes_[1].extent + at[1]) * axes_[2].extent + at[2]] = site;
        }
    }
}

std::optional<int> Machine::first_node_at(std::span<const int> coordinates) const {
    for (int port = 0; port < ports_; ++port) {
        if (const auto node = job_.node_at(coordinates, port)) {
            return node;
        }
    }
    return std::nullopt;
}

Allocation Machine::merge_ports() const {
    const Allocation& hosts = job_.allocation();
    if (ports_ == 1) {
        return hosts;
    }
    std::vector<NodeId> site_of_host, site_of_pe(hosts.slot_count());
    for (const NodeId host : hosts.nodes()) {
        site_of_host.push_back(hosts.nodes()[first_node_at(hosts.network().coordinates(host)).value()]);
    }
    for (int pe = 0; pe < hosts.slot_count(); ++pe) {
        site_of_pe[pe] = site_of_host[hosts.node_of(pe)];
    }
    return {hosts.shared_network(), site_of_pe};
}

Point Machine::coordinates(int pe) const {
    Point point{};
    job_.coordinates(pe, std::span(point).first(network_axes_ + 1));
    point[network_axes_] = 0;
    point[axes_.size()] = sites_.place_of(pe);
    return point;
}

std::array<int, 4> Machine::xyzt(int pe) const {
    if (pe < 0 || pe >= job_.rank_count()) {
        throw InputError("there is no PE " + std::to_string(pe) + "; the job has PEs 0.." +
                         std::to_string(job_.rank_count() - 1) +
                         (job_.rank_count() == 1
                              ? "; describe it with TOPOMGR_MACHINE, or call TopoManager_startUp"
                              : ""));
    }
    const auto [x, y, z] = xyz_of_site_[sites_.node_of(pe)];
    return {x, y, z, sites_.place_of(pe)};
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
    return host ? sites_.node_of(job_.allocation().slot_at(*host, 0)) : -1;
}

int Machine::pe_at(const int* coordinates, int t) const {
    const int site = site_at(coordinates);
    return site >= 0 && t >= 0 && t < sites_.slots_on(site) ? sites_.slot_at(site, t) : -1;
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
            throw InputError("on a " + job_.allocation().network().kind() +
                             ", hops are measured only from coordinates at which the job has a PE");
        }
        return job_.hops(origin, pe);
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
    return process * threads_;
}
} // namespace topomgr::charm
