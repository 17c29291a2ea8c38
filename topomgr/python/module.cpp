// topomgr._core: making jobs and traffic. The package's Python files give it its public form.
#include "topomgr/error.hpp"
#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/text/output_file.hpp"
#include "topomgr/node_options.hpp"
#include "topomgr/python/bindings.hpp"
#include "topomgr/start_up.hpp"
#include "topomgr/traffic/phase.hpp"

namespace topomgr::python {
namespace {
using SavedParameter = std::tuple<std::string, double, std::string, std::string>;
using SavedBinding = std::tuple<std::vector<int>, std::vector<int>, std::vector<int>, std::optional<int>>;
using SavedInside = std::pair<std::string, std::vector<SavedBinding>>;
/// Each node's name in the network and its index among the insides (or -1), the insides, and each slot's
/// node.
using SavedAllocation =
    std::tuple<std::vector<std::string>, std::vector<int>, std::vector<SavedInside>, std::vector<int>>;

/// A bad model is refused at once, and not when it is first used.
Job checked(Job job) {
    static_cast<void>(job.model());
    return job;
}

Job live_job(const Keywords& keywords, int rank, const py::function& all_gather) {
    const Settings settings = settings_with(keywords);
    const AllGather gather = [&](const std::string& mine) {
        const py::gil_scoped_acquire held;
        return all_gather(py::bytes(mine)).cast<std::vector<std::string>>();
    };
    return without_gil([&] { return checked(Job::live(settings, rank, gather)); });
}

SavedAllocation save_allocation(const Job& job) {
    const Allocation& allocation = job.allocation();
    SavedAllocation saved;
    auto& [names, inside_of, insides, node_of_slot] = saved;
    std::map<const BoundNode*, int> known{{nullptr, -1}};
    for (int node = 0; node < allocation.node_count(); ++node) {
        names.push_back(job.network().node_name(allocation.nodes()[node]));
        const BoundNode* inside = allocation.inside(node);
        const auto [entry, is_new] = known.try_emplace(inside, static_cast<int>(insides.size()));
        inside_of.push_back(entry->second);
        if (is_new) {
            insides.push_back({serialize(*inside->layout), {}});
            for (const Binding& binding : inside->bindings) {
                insides.back().second.emplace_back(binding.cores, binding.cpus, binding.gpus, binding.nic);
            }
        }
    }
    for (int slot = 0; slot < allocation.slot_count(); ++slot) {
        node_of_slot.push_back(allocation.node_of(slot));
    }
    return saved;
}

Job restore_job(const std::string& machine_text, const SavedAllocation& saved) {
    const auto& [names, inside_of, insides, node_of_slot] = saved;
    const Settings settings(option_table(), {});
    const Machine machine = make_live_machine(settings, names, machine_text);
    const std::shared_ptr<const Network>& network = machine.network;
    std::vector<std::shared_ptr<const BoundNode>> bound;
    for (const auto& [layout, bindings] : insides) {
        BoundNode inside{std::make_shared<NodeLayout>(deserialize_node_layout(layout)), {}};
        for (const auto& [cores, cpus, gpus, nic] : bindings) {
            inside.bindings.push_back({cores, cpus, gpus, nic});
        }
        bound.push_back(std::make_shared<BoundNode>(std::move(inside)));
    }
    std::vector<NodeId> ids;
    std::vector<std::shared_ptr<const BoundNode>> by_node;
    for (const std::string& name : names) {
        const int inside = inside_of.at(ids.size());
        by_node.push_back(inside < 0 ? nullptr : bound.at(inside));
        ids.push_back(network->node(name));
    }
    std::vector<NodeId> slots;
    for (const int node : node_of_slot) {
        slots.push_back(ids.at(node));
    }
    return {settings, machine, TopoManager(Allocation(network, slots).with_insides(by_node))};
}

Job with_parameters(const Job& job, const std::vector<SavedParameter>& parameters,
                    const std::string& changes) {
    TimeModel model = job.model();
    for (const auto& [name, value, origin, source] : parameters) {
        model = model.with({name, value, origin, source});
    }
    return job.with_model(model.with_settings(changes));
}

std::vector<Edge> edges_from(const py::buffer& from, const py::buffer& to, const py::buffer& bytes) {
    const View<const std::int32_t> senders(from);
    const View<const std::int32_t> receivers(to);
    const View<const std::int64_t> sizes(bytes);
    const py::gil_scoped_release released;
    std::vector<Edge> edges(sizes.items().size());
    if (senders.items().size() != edges.size() || receivers.items().size() != edges.size()) {
        throw InputError("senders, receivers and sizes differ in length");
    }
    for (std::size_t i = 0; i < edges.size(); ++i) {
        edges[i] = {senders.items()[i], receivers.items()[i], sizes.items()[i]};
    }
    return edges;
}

Pattern traffic_from(int tasks, const py::buffer& from, const py::buffer& to, const py::buffer& bytes,
                     const std::optional<py::buffer>& counts, bool directed) {
    const std::vector<Edge> edges = edges_from(from, to, bytes);
    const std::vector<Edge> counted = counts ? edges_from(from, to, *counts) : std::vector<Edge>{};
    const py::gil_scoped_release released;
    const TaskGraph graph = (directed ? TaskGraph::from_sends : TaskGraph::from_edges)(tasks, edges);
    return counted.empty() ? graph : graph.with_message_counts(counted);
}

/// One after the other, or else all together.
Pattern joined(const std::vector<Pattern>& parts, bool overlap) {
    std::vector<Phase> phases;
    for (const Pattern& part : parts) {
        for (const Phase& phase : part.phases()) {
            const bool is_first = &phase == part.phases().data();
            if (overlap && phase.start == PhaseStart::beside) {
                throw InputError(
                    "traffic that overlaps already cannot overlap other traffic; give all its parts at once");
            }
            phases.push_back(phase);
            phases.back().start = !overlap            ? phase.start
                                  : !is_first         ? PhaseStart::after_last
                                  : phases.size() > 1 ? PhaseStart::beside
                                                      : PhaseStart::after_all;
        }
    }
    return Pattern(std::move(phases));
}

/// Its work as a graph or else as text, then its repeats, memory, start, name and unit, and the members of
/// any listed groups.
using SavedPhase = std::tuple<std::variant<std::string, Pattern>, std::int64_t, int, int, std::string,
                              std::int64_t, std::vector<std::int32_t>>;
/// Its seconds in all, and outside MPI.
using SavedRun = std::optional<std::pair<double, double>>;

std::vector<SavedPhase> phases_of(const Pattern& traffic) {
    std::vector<SavedPhase> saved;
    for (const Phase& phase : traffic.phases()) {
        const auto* graph = std::get_if<TaskGraph>(&phase.work);
        const auto* call = std::get_if<Collective>(&phase.work);
        using Work = std::tuple_element_t<0, SavedPhase>;
        saved.emplace_back(graph != nullptr ? Work(Pattern(*graph)) : Work(format_work(phase)), phase.repeats,
                           int(phase.memory), int(phase.start), phase.name, phase.unit_bytes,
                           call != nullptr && call->groups.listed ? *call->groups.listed
                                                                  : std::vector<std::int32_t>());
    }
    return saved;
}

SavedRun run_of(const Pattern& traffic) {
    const RecordedRun* run = traffic.run();
    return run != nullptr ? SavedRun({run->seconds, run->computing_seconds}) : std::nullopt;
}

Pattern from_phases(int tasks, const std::vector<SavedPhase>& saved, SavedRun run) {
    std::vector<Phase> phases;
    for (const auto& [work, repeats, memory, start, name, unit, members] : saved) {
        const Pattern one =
            work.index() == 1 ? std::get<Pattern>(work) : parse_pattern(std::get<std::string>(work));
        phases.push_back({one.phases().front().work, repeats,
                          Memory(std::clamp(memory, 0, int(Memory::gpu_if_any))), PhaseStart(start), name,
                          std::max<std::int64_t>(unit, 1)});
        if (auto* call = std::get_if<Collective>(&phases.back().work); call != nullptr && !members.empty()) {
            call->groups = Groups::of(tasks, call->groups.size, members);
        }
    }
    const Pattern traffic(std::move(phases));
    return run ? traffic.of_run({run->first, run->second}) : traffic;
}

void bind_traffic(py::module_& module) {
    const py::call_guard<py::gil_scoped_release> no_gil;
    py::class_<Pattern>(module, "Traffic")
        .def_static("from_arrays", traffic_from)
        .def_static("parse", parse_pattern, no_gil)
        .def_static("read",
                    [](const Keywords& keywords) {
                        const Settings settings = settings_with(keywords);
                        return without_gil([&] { return load_traffic(settings); });
                    })
        .def_static("read_table",
                    [](const std::string& text, const Keywords& keywords) -> Pattern {
                        const Settings settings = settings_with(keywords);
                        return without_gil([&] {
                            return read_traffic_table(TextFile("the DataFrame", text), {settings, "graph"},
                                                      settings.chosen("graph-format"));
                        });
                    })
        .def_static("joined", joined, no_gil)
        .def_static("from_phases", from_phases, no_gil)
        .def("phases", phases_of)
        .def("run", run_of)
        .def("task_count", &Pattern::task_count)
        .def("extras",
             [](const Pattern& traffic) {
                 return py::dict("loads"_a = to_array<std::int64_t>(traffic.tasks().loads()),
                                 "coordinates"_a = to_array<double>(traffic.tasks().coordinates()));
             })
        .def("with_loads",
             [](const Pattern& traffic, const py::buffer& loads) {
                 return traffic.with_tasks([&](const TaskGraph& graph) {
                     return graph.with_loads(View<const std::int64_t>(loads).copy());
                 });
             })
        .def("with_coordinates",
             [](const Pattern& traffic, int dimensions, const py::buffer& values) {
                 return traffic.with_tasks([&](const TaskGraph& graph) {
                     return graph.with_coordinates(dimensions, View<const double>(values).copy());
                 });
             })
        .def("sizes",
             [](const Pattern& traffic) {
                 const TaskGraph& graph = traffic.total();
                 return std::tuple(graph.task_count(), graph.edge_count(), graph.total_weight(),
                                   graph.is_directed());
             })
        .def("arrays", [](const Pattern& traffic) {
            const TaskGraph& graph = traffic.total();
            return py::dict("offsets"_a = to_array<std::int32_t>(graph.adjacency().offsets),
                            "neighbours"_a = to_array<std::int32_t>(graph.adjacency().neighbours),
                            "sent"_a = to_array<std::int64_t>(graph.sent()),
                            "counts"_a = to_array<std::int64_t>(graph.message_counts()));
        });
}

void bind_job(py::class_<Job>& job) {
    const py::call_guard<py::gil_scoped_release> no_gil;
    job.def_static("described",
                   [](const Keywords& keywords) {
                       const Settings settings = settings_with(keywords);
                       return without_gil([&] { return checked(Job(settings)); });
                   })
        .def_static("live", live_job)
        .def_static("restore", restore_job, no_gil)
        .def("save_allocation", save_allocation, no_gil)
        .def("save", &Job::save, no_gil)
        .def("with_parameters", with_parameters, no_gil)
        .def("on_nodes", &Job::on_nodes, no_gil)
        .def("with_host_names", &Job::with_host_names, no_gil)
        .def(
            "with_slots",
            [](const Job& self, const py::buffer& array) {
                constexpr double any_imbalance = 1e6;
                auto slots = View<const std::int32_t>(array).copy();
                return without_gil([&] {
                    return self.placed({std::move(slots), self.allocation().slot_count(), {}, any_imbalance});
                });
            })
        .def("doubts", &Job::doubts)
        .def_property_readonly("is_placed", &Job::is_placed);
    bind_queries(job);
    bind_modelling(job);
}
} // namespace

Settings settings_with(const Keywords& keywords) {
    Settings settings = settings_from();
    for (const auto& [name, text] : keywords) {
        settings.set(name, text);
    }
    settings.on_inference = [](const std::string& line) {
        const py::gil_scoped_acquire held;
        py::module_::import("warnings")
            .attr("warn")(py::bytes(line).attr("decode")("utf-8", "replace"), "stacklevel"_a = 2);
    };
    return settings;
}

PYBIND11_MODULE(_core, module) {
    const auto& error = py::register_exception<Error>(module, "Error", PyExc_RuntimeError);
    const py::tuple bases = py::make_tuple(error, py::handle(PyExc_ValueError));
    py::register_exception<InputError>(module, "InputError", bases);
    module.attr("version") = TOPOMGR_VERSION;
    module.def("options", [] {
        std::vector<std::tuple<std::string_view, std::string_view, std::string_view>> rows;
        for (const Option& option : option_table()) {
            const bool is_search = option.group == OptionGroup::search;
            rows.emplace_back(option.describes_job() ? "job"
                              : is_search            ? "search"
                                                     : "traffic",
                              option.name, option.help);
        }
        return rows;
    });
    module.def("expand_hostlist", expand_hostlist);
    module.def("fold_hostlist", [](const std::vector<std::string>& hosts) { return fold_hostlist(hosts); });
    module.def("write_file",
               [](const std::string& path, const std::string& text) { write_file_atomically(path, text); });
    bind_traffic(module);
    py::class_<Job> job(module, "Job");
    bind_job(job);
}
} // namespace topomgr::python
