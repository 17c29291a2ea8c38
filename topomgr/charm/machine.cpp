#include "topomgr/charm/machine.hpp"

#include "topomgr/error.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

namespace topomgr::charm {
namespace {
TopoManager in_launcher_order(const TopoManager& job) {
    if (job.mapping().is_identity()) {
        return job;
    }
    std::vector<NodeId> nodes(job.rank_count());
    for (int pe = 0; pe < job.rank_count(); ++pe) {
        nodes[pe] = job.allocation().nodes()[job.node_of(pe)];
    }
    return TopoManager(Allocation(job.allocation().shared_network(), nodes));
}
} // namespace

Machine::Machine(const TopoManager& job, int threads, bool is_explicit)
    : job_(in_launcher_order(job)), threads_(threads), is_explicit_(is_explicit),
      is_one_switch_(job.allocation().network().kind() == "switch"),
      is_grid_(std::holds_alternative<GridMetric>(
          job.allocation().network().compile_metric(job.allocation().nodes().first(1)))),
      axes_(job.allocation().network().axes()), network_axes_(axis_count()),
      ports_(job.allocation().network().port_count()), sites_(merge_ports()) {
    axes_.resize(std::max(3, network_axes_), {"", 1, true});
    // Charm++'s programs expect to find a ring of hosts where no network is known. Hops never come from it.
    axes_[0].wraps |= is_one_switch_;
    for (int site = 0; site < sites_.node_count(); ++site) {
        t_size_ = std::max(t_size_, sites_.slots_on(site));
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

int Machine::pe_at(const int* coordinates, int t) const {
    const auto host = first_node_at({coordinates, static_cast<std::size_t>(network_axes_)});
    if (!host ||
        std::any_of(coordinates + network_axes_, coordinates + axis_count(), [](int c) { return c != 0; })) {
        return -1;
    }
    const int site = ports_ == 1 ? *host : sites_.node_of(job_.allocation().slot_at(*host, 0));
    return t >= 0 && t < sites_.slots_on(site) ? sites_.slot_at(site, t) : -1;
}

int Machine::distance_along(int axis, int offset) const {
    const int extent = axes_[axis].extent;
    const int gap = std::abs(offset % extent);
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
    int hops = 0;
    for (int axis = 0; axis < axis_count(); ++axis) {
        hops += distance_along(axis, goal[axis] - coordinates[axis]);
    }
    return hops;
}

int Machine::first_pe_of(int process) const {
    if (process < 0 || process >= process_count()) {
        throw InputError("there is no process " + std::to_string(process) + "; the job has processes 0.." +
                         std::to_string(process_count() - 1));
    }
    return process * threads_;
}
} // namespace topomgr::charm
