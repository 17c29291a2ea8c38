// Where ranks are, and what lies between them.
#include "topomgr/groups.hpp"
#include "topomgr/model/device_names.hpp"
#include "topomgr/python/bindings.hpp"
#include "topomgr/python/wide_hops.hpp"
#include "topomgr/queries/selection.hpp"

namespace topomgr::python {
namespace {
using Ranks = View<const int>;

py::dict describe(const Job& job) {
    const Network& network = job.network();
    py::list axes;
    for (const Axis& axis : network.axes()) {
        axes.append(py::make_tuple(axis.name, axis.extent, axis.wraps));
    }
    return py::dict("kind"_a = network.kind(), "axes"_a = axes, "routers"_a = job.known_routers(),
                    "machine_nodes"_a = network.node_count(), "nodes"_a = job.allocation().node_count(),
                    "slots"_a = job.allocation().slot_count(), "ranks"_a = job.ranks().rank_count(),
                    "ranks_per_node"_a = job.ranks().ranks_per_node(), "t_size"_a = job.ranks().t_size(),
                    "assumptions"_a = network.assumptions());
}

py::dict describe(const NodeLayout& layout) {
    py::list devices;
    for (const Device& device : layout.devices) {
        devices.append(py::dict("id"_a = device.id, "name"_a = device.name, "kind"_a = name_of(device.kind),
                                "vendor"_a = name_of(device.vendor), "model"_a = device.model,
                                "pci"_a = device.pci ? std::optional(device.pci->text()) : std::nullopt,
                                "numa"_a = device.numa, "cpus"_a = device.cpus,
                                "visible_as"_a = device.visible_as));
    }
    return py::dict("name"_a = layout.name, "packages"_a = layout.packages, "dies"_a = layout.dies.size(),
                    "numa_nodes"_a = layout.numa_nodes.size(), "cores"_a = layout.cores.size(),
                    "pus"_a = layout.cpu_count(), "assumptions"_a = layout.assumptions,
                    "devices"_a = devices);
}

py::dict describe(const BoundNode& inside, int place) {
    const Binding& binding = inside.bindings[place];
    const Die& die = inside.layout->dies[inside.die_of(place)];
    py::list gpus;
    for (const int gpu : binding.gpus) {
        gpus.append(inside.layout->devices[gpu].id);
    }
    const auto if_bound = [&](int value) {
        return inside.is_bound(place) ? std::optional(value) : std::nullopt;
    };
    return py::dict("package"_a = if_bound(die.package), "die"_a = if_bound(inside.die_of(place)),
                    "numa"_a = if_bound(die.numa), "cpus"_a = py::tuple(py::cast(binding.cpus)),
                    "nic_hops"_a = if_bound(inside.nic_hops(place)), "gpus"_a = py::tuple(gpus),
                    "nic"_a =
                        binding.nic ? std::optional(inside.layout->devices[*binding.nic].id) : std::nullopt);
}

/// The distinct bindings, and a row for each rank: its node, its port, and its binding's index or -1.
py::tuple locate_all(const Job& job) {
    py::list bindings;
    std::map<const BoundNode*, int> first_binding;
    std::vector<int> rows;
    for (int rank = 0; rank < job.ranks().rank_count(); ++rank) {
        const Location at = job.ranks().locate(rank);
        const BoundNode* inside = job.allocation().inside(at.node);
        if (inside != nullptr &&
            first_binding.try_emplace(inside, static_cast<int>(bindings.size())).second) {
            for (int place = 0; place < std::ssize(inside->bindings); ++place) {
                bindings.append(describe(*inside, place));
            }
        }
        rows.insert(rows.end(),
                    {at.node, at.port, inside != nullptr ? first_binding[inside] + at.place : -1});
    }
    return py::make_tuple(bindings, to_array<int>(rows));
}

void hops(const Job& job, const py::buffer& a, const py::buffer& b, const py::buffer& out) {
    const View<int> result(out);
    if (a.request().itemsize == sizeof(std::int64_t)) {
        const View<const std::int64_t> from(a);
        const View<const std::int64_t> to(b);
        without_gil([&] { wide_hops(job.ranks(), from.items(), to.items(), result.items()); });
        return;
    }
    const Ranks from(a);
    const Ranks to(b);
    const py::gil_scoped_release released;
    from.items().size() == 1 ? job.ranks().hops(from.items()[0], to.items(), result.items())
                             : job.ranks().hops(from.items(), to.items(), result.items());
}

/// A method that takes an array of numbers, and returns as an array what query(job, numbers, more...) does.
template <class... More, class Query>
auto on_arrays(Query query) {
    return [query](const Job& job, const py::buffer& array, More... more) {
        const Ranks numbers(array);
        return to_array<int>(without_gil([&] { return query(job.ranks(), numbers.items(), more...); }));
    };
}

std::size_t row_length(const TopoManager& job) {
    return job.allocation().network().axes().size() + 1;
}

std::vector<int> coordinates(const TopoManager& job, std::span<const int> ranks) {
    const std::size_t length = row_length(job);
    std::vector<int> rows(ranks.size() * length);
    for (std::size_t row = 0; row < ranks.size(); ++row) {
        job.coordinates(ranks[row], std::span(rows).subspan(row * length, length));
    }
    return rows;
}

std::vector<int> ranks_at(const TopoManager& job, std::span<const int> rows) {
    const std::size_t length = row_length(job);
    std::vector<int> ranks(rows.size() / length);
    for (std::size_t row = 0; row < ranks.size(); ++row) {
        ranks[row] = job.rank_at(rows.subspan(row * length, length)).value_or(-1);
    }
    return ranks;
}

std::vector<int> nodes_of(const TopoManager& job, std::span<const int> ranks) {
    std::vector<int> nodes;
    for (const int rank : ranks) {
        nodes.push_back(job.node_of(rank));
    }
    return nodes;
}

std::vector<int> part_of_each(const TopoManager& job, std::span<const int> ranks, int parts,
                              bool whole_nodes) {
    std::vector<int> part_of(job.rank_count(), -1);
    int part = 0;
    for (const auto& members :
         compact_partitions(job, ranks, parts, whole_nodes ? Cut::whole_nodes : Cut::equal_sizes)) {
        for (const int rank : members) {
            part_of[rank] = part;
        }
        ++part;
    }
    return part_of;
}
} // namespace

void bind_queries(py::class_<Job>& job) {
    job.def("describe", [](const Job& self) { return describe(self); })
        .def("layout",
             [](const Job& self, int rank) {
                 const BoundNode* inside = self.allocation().inside(self.ranks().node_of(rank));
                 return inside != nullptr ? std::optional(describe(*inside->layout)) : std::nullopt;
             })
        .def("hosts", &Job::hosts)
        .def("slots", [](const Job& self) { return to_array<std::int32_t>(self.placement().slots()); })
        .def("select",
             [](const Job& self, int count) {
                 return without_gil([&] { return select_compact_nodes(self.allocation(), count).nodes; });
             })
        .def("locate_all", locate_all)
        .def("hop", [](const Job& self, int a, int b) { return self.ranks().hops(a, b); })
        .def("hops", hops)
        .def("route",
             [](const Job& self, int a, int b) { return to_array<std::int32_t>(self.ranks().route(a, b)); })
        .def("ranks_within", [](const Job& self, int rank,
                                int most) { return to_array<int>(self.ranks().ranks_within(rank, most)); })
        .def("coordinates", on_arrays(coordinates))
        .def("ranks_at", on_arrays(ranks_at))
        .def("nodes_of", on_arrays(nodes_of))
        .def("partition", on_arrays<int, bool>(part_of_each))
        .def("spanning_tree", on_arrays<int>(spanning_tree))
        .def("ring_order", on_arrays(ring_order));
}
} // namespace topomgr::python
