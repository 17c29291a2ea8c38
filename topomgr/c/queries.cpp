#include "topomgr/c/detail/answers.hpp"
#include "topomgr/groups.hpp"
#include "topomgr/start_up.hpp"

#include <algorithm>

using namespace topomgr;
using namespace topomgr::c;

static_assert(TOPOMGR_DIE == int(Level::die) && TOPOMGR_PACKAGE == int(Level::package) &&
              TOPOMGR_NODE == int(Level::node) && TOPOMGR_ROUTER == int(Level::router) &&
              TOPOMGR_GROUP == int(Level::group));

static_assert(TOPOMGR_GPU == int(DeviceKind::gpu) && TOPOMGR_COPROCESSOR == int(DeviceKind::coprocessor) &&
              TOPOMGR_NIC == int(DeviceKind::nic));

namespace {
topomgr_device describe_device(const Device& device) {
    topomgr_device result{int(device.kind), device.numa.value_or(-1), device.visible_as.value_or(-1), {}, {}};
    copy_text(device.id, result.id);
    copy_text(device.name, result.name);
    return result;
}
} // namespace

topomgr_status topomgr_job_shape(const topomgr_job* handle, topomgr_shape* shape) {
    return ask(handle, [&](const TopoManager& job) {
        required(shape) = {job.rank_count(), job.allocation().node_count(),
                           static_cast<int>(job.allocation().network().axes().size()), job.ranks_per_node(),
                           job.t_size()};
    });
}

topomgr_status topomgr_axis(const topomgr_job* handle, int axis, int* extent, int* wraps) {
    return ask(handle, [&](const TopoManager& job) {
        const std::vector<Axis>& axes = job.allocation().network().axes();
        if (axis < 0 || axis >= std::ssize(axes)) {
            throw InputError("there is no axis " + std::to_string(axis) + " among " +
                             std::to_string(axes.size()));
        }
        required(extent) = axes[axis].extent;
        required(wraps) = axes[axis].wraps ? 1 : 0;
    });
}

topomgr_status topomgr_host(const topomgr_job* handle, int rank, char* out, int capacity, int* count) {
    return ask_for_list(handle, out, capacity, count, [&](const TopoManager& job) {
        return job.allocation().host(job.node_of(rank)) + '\0';
    });
}

topomgr_status topomgr_caveats(const topomgr_job* handle, char* out, int capacity, int* count) {
    return ask_for_list(handle, out, capacity, count, [](const TopoManager& job) {
        std::string text;
        for (const std::string& sentence : caveats(job)) {
            text.append(sentence) += '\n';
        }
        return text + '\0';
    });
}

topomgr_status topomgr_locate(const topomgr_job* handle, int rank, topomgr_location* location) {
    return ask(handle, [&](const TopoManager& job) {
        const Location at = job.locate(rank);
        required(location) = {at.node, at.port, at.t, -1, -1, -1};
        if (const BoundNode* inside = job.allocation().inside(at.node);
            inside != nullptr && inside->is_bound(at.place)) {
            const Die& die = inside->layout->dies[inside->die_of(at.place)];
            *location = {at.node,     at.port,  at.t,
                         die.package, die.numa, inside->bindings[at.place].cores.front()};
        }
    });
}

topomgr_status topomgr_cpus(const topomgr_job* handle, int rank, int* out, int capacity, int* count) {
    return ask_for_list(handle, out, capacity, count, [&](const TopoManager& job) {
        const Location at = job.locate(rank);
        const BoundNode* inside = job.allocation().inside(at.node);
        return inside != nullptr ? inside->bindings[at.place].cpus : std::vector<int>{};
    });
}

topomgr_status topomgr_devices(const topomgr_job* handle, int rank, topomgr_device* out, int capacity,
                               int* count) {
    return ask_for_list(handle, out, capacity, count, [&](const TopoManager& job) {
        const Location at = job.locate(rank);
        std::vector<topomgr_device> devices;
        if (const BoundNode* inside = job.allocation().inside(at.node)) {
            const Binding& binding = inside->bindings[at.place];
            for (const int gpu : binding.gpus) {
                devices.push_back(describe_device(inside->layout->devices[gpu]));
            }
            if (binding.nic) {
                devices.push_back(describe_device(inside->layout->devices[*binding.nic]));
            }
        }
        return devices;
    });
}

topomgr_status topomgr_coordinates(const topomgr_job* handle, int rank, int* out, int capacity, int* count) {
    return ask_for_list(handle, out, capacity, count,
                        [&](const TopoManager& job) { return job.coordinates(rank); });
}

topomgr_status topomgr_rank_at(const topomgr_job* handle, const int* coordinates, int length, int* rank) {
    return ask(handle, [&](const TopoManager& job) {
        required(rank) = job.rank_at(array(coordinates, length)).value_or(-1);
    });
}

topomgr_status topomgr_ranks_at(const topomgr_job* handle, const int* coordinates, int length, int* out,
                                int capacity, int* count) {
    return ask_for_list(handle, out, capacity, count,
                        [&](const TopoManager& job) { return job.ranks_at(array(coordinates, length)); });
}

topomgr_status topomgr_ranks_on(const topomgr_job* handle, int node, int* out, int capacity, int* count) {
    return ask_for_list(handle, out, capacity, count,
                        [&](const TopoManager& job) { return job.ranks_on(node); });
}

topomgr_status topomgr_ranks_within(const topomgr_job* handle, int rank, int most_hops, int* out,
                                    int capacity, int* count) {
    return ask_for_list(handle, out, capacity, count,
                        [&](const TopoManager& job) { return job.ranks_within(rank, most_hops); });
}

topomgr_status topomgr_hops(const topomgr_job* handle, int a, int b, int* hops) {
    return ask(handle, [&](const TopoManager& job) { required(hops) = job.hops(a, b); });
}

topomgr_status topomgr_hops_between(const topomgr_job* handle, const int* a, const int* b, int length,
                                    int* hops) {
    return ask(handle, [&](const TopoManager& job) {
        job.hops(array(a, length), array(b, length), array(hops, length));
    });
}

topomgr_status topomgr_hops_from(const topomgr_job* handle, int from, const int* to, int length, int* hops) {
    return ask(handle,
               [&](const TopoManager& job) { job.hops(from, array(to, length), array(hops, length)); });
}

topomgr_status topomgr_nearest(const topomgr_job* handle, int from, const int* candidates, int length,
                               int* index) {
    return ask(handle, [&](const TopoManager& job) {
        required(index) = job.nearest(from, array(candidates, length));
    });
}

topomgr_status topomgr_order_by_distance(const topomgr_job* handle, int from, const int* candidates,
                                         int length, int* indices) {
    return ask(handle, [&](const TopoManager& job) {
        copy_out(job.order_by_distance(from, array(candidates, length)), indices);
    });
}

topomgr_status topomgr_route(const topomgr_job* handle, int from, int to, topomgr_link* out, int capacity,
                             int* count) {
    return ask_for_list(handle, out, capacity, count, [&](const TopoManager& job) {
        std::vector<topomgr_link> links;
        for (const LinkId id : job.route(from, to)) {
            const Link link = job.allocation().network().link(id).value();
            links.push_back({static_cast<int>(id), link.bandwidth, link.latency});
        }
        return links;
    });
}

topomgr_status topomgr_group_of(const topomgr_job* handle, int rank, int level, int* group) {
    return ask(handle, [&](const TopoManager& job) {
        required(group) = group_of(job, rank, static_cast<Level>(level)).value_or(-1);
    });
}

topomgr_status topomgr_compact_partitions(const topomgr_job* handle, const int* ranks, int length, int parts,
                                          int whole_nodes, int* ordered, int* starts) {
    return ask(handle, [&](const TopoManager& job) {
        std::vector<int> all, firsts{0};
        const Cut cut = whole_nodes != 0 ? Cut::whole_nodes : Cut::equal_sizes;
        for (const std::vector<int>& part : compact_partitions(job, array(ranks, length), parts, cut)) {
            all.insert(all.end(), part.begin(), part.end());
            firsts.push_back(static_cast<int>(all.size()));
        }
        copy_out(all, ordered);
        copy_out(firsts, starts);
    });
}

topomgr_status topomgr_spanning_tree(const topomgr_job* handle, const int* ranks, int length, int fan_out,
                                     int* parents) {
    return ask(handle, [&](const TopoManager& job) {
        copy_out(spanning_tree(job, array(ranks, length), fan_out), parents);
    });
}

topomgr_status topomgr_ring_order(const topomgr_job* handle, const int* ranks, int length, int* ordered) {
    return ask(handle,
               [&](const TopoManager& job) { copy_out(ring_order(job, array(ranks, length)), ordered); });
}
