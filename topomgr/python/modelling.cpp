// Scores, times, mapping, files and pictures.
#include "mappers/map_tasks.hpp"
#include "topomgr/cost.hpp"
#include "topomgr/error.hpp"
#include "topomgr/io/text/output_file.hpp"
#include "topomgr/job/placement_files.hpp"
#include "topomgr/mapper.hpp"
#include "topomgr/python/bindings.hpp"
#include "topomgr/report/picture.hpp"
#include "topomgr/report/report.hpp"
#include "topomgr/scoring/calibration.hpp"
#include "topomgr/scoring/path.hpp"
#include "topomgr/scoring/prediction.hpp"
#include "topomgr/scoring/verdict.hpp"
#include "topomgr/timing.hpp"

#include <atomic>
#include <future>

namespace topomgr::python {
namespace {
py::dict to_dict(const Step& step) {
    return py::dict("kind"_a = step.kind, "source"_a = step.from, "target"_a = step.to, "axis"_a = step.axis,
                    "medium"_a = step.medium, "bandwidth"_a = step.bandwidth, "latency"_a = step.latency,
                    "assumed"_a = step.assumed);
}

py::dict trace(const Job& job, const std::string& from, const std::string& to, std::int64_t bytes) {
    const Path path = Paths(job.ranks(), job.model()).between(from, to, bytes);
    const MessageTime& time = path.time;
    py::list steps;
    for (const Step& step : path.steps) {
        steps.append(to_dict(step));
    }
    return py::dict("steps"_a = steps, "hops"_a = path.hops, "inside_hops"_a = path.inside_hops,
                    "connection"_a = path.connection, "seconds"_a = time.seconds,
                    "overhead"_a = time.overhead, "latency"_a = time.latency, "bandwidth"_a = time.bandwidth);
}

/// Two ranks for each size.
py::object message_times(const Job& job, const py::buffer& ranks, const py::buffer& bytes) {
    const View<const int> pairs(ranks);
    const View<const std::int64_t> sizes(bytes);
    std::vector<double> seconds(std::min(sizes.items().size(), pairs.items().size() / 2));
    without_gil([&] {
        Paths paths(job.ranks(), job.model());
        for (std::size_t i = 0; i < seconds.size(); ++i) {
            seconds[i] = paths.time(pairs.items()[2 * i], pairs.items()[2 * i + 1], sizes.items()[i]).seconds;
        }
    });
    return to_array<double>(seconds);
}

py::dict to_dict(const Bottleneck& bottleneck) {
    std::vector<std::int64_t> rows;
    for (const Edge& message : bottleneck.messages) {
        rows.insert(rows.end(), {message.from, message.to, message.weight});
    }
    return py::dict("kind"_a = bottleneck.step.kind, "source"_a = bottleneck.step.from,
                    "target"_a = bottleneck.step.to, "bandwidth"_a = bottleneck.step.bandwidth,
                    "bytes"_a = bottleneck.bytes, "busy_seconds"_a = bottleneck.busy_seconds,
                    "messages"_a = to_array<std::int64_t>(rows));
}

py::dict evaluate(const Job& job, const Pattern& traffic) {
    const Score score = without_gil([&] { return job.evaluate(traffic, Detail::time); });
    const auto& [hops, links, time] = std::tie(score.hops, *score.links, *score.time);
    const double least =
        without_gil([&] { return least_seconds(traffic, job.allocation(), job.model(), *score.time); });
    py::list phases;
    for (const PhaseTime& phase : time.phases) {
        phases.append(py::dict("name"_a = phase.name, "seconds"_a = phase.seconds,
                               "limited_by"_a = limit_names[int(phase.limited_by)]));
    }
    return py::dict("tasks"_a = score.tasks, "hop_bytes"_a = hops.hop_bytes,
                    "off_node_bytes"_a = hops.off_node_bytes, "max_link_load"_a = links.max_link_load,
                    "congestion"_a = links.congestion, "seconds"_a = time.seconds, "least_seconds"_a = least,
                    "limited_by"_a = limit_names[int(time.limited_by)], "phases"_a = phases,
                    "bottleneck"_a =
                        time.bottleneck ? std::optional(to_dict(*time.bottleneck)) : std::nullopt);
}

py::tuple verdict(const Job& before, const Job& after, const Pattern& traffic) {
    const Verdict found = without_gil([&] { return *before.compare(traffic, after, Detail::time).verdict; });
    return py::make_tuple(found.worthwhile, found.reason);
}

py::dict describe_links(const Job& job, const py::buffer& array) {
    const Network& network = job.network();
    std::vector<int> ids;
    std::vector<std::string> from, to, axis, medium;
    std::vector<double> bandwidth, latency;
    const View<const int> wanted(array);
    without_gil([&] {
        for (const int id : wanted.items()) {
            if (const auto link =
                    id >= 0 && id < network.link_count() ? network.link(LinkId{id}) : std::nullopt) {
                ids.push_back(id);
                from.push_back(network.name_of(link->from));
                to.push_back(network.name_of(link->to));
                axis.push_back(link->axis);
                medium.push_back(link->medium);
                bandwidth.push_back(job.model().bandwidth(*link));
                latency.push_back(job.model().latency(*link));
            }
        }
    });
    return py::dict("link"_a = to_array<int>(ids), "source"_a = from, "target"_a = to, "axis"_a = axis,
                    "medium"_a = medium, "bandwidth"_a = to_array<double>(bandwidth),
                    "latency"_a = to_array<double>(latency));
}

/// Python handles signals on its main thread only, so the mapper gets a thread of its own.
Job map(const Job& job, const Pattern& traffic, const Keywords& keywords, bool launcher_slots_only,
        bool whole_nodes) {
    std::atomic<bool> interrupted = false;
    MapOptions options = search_options(settings_with(keywords));
    options.launcher_slots_only = launcher_slots_only;
    options.whole_nodes = whole_nodes;
    options.progress = [&](std::string_view, double) {
        if (interrupted) {
            throw Error("interrupted");
        }
    };
    auto result = std::async(std::launch::async, [&] { return job.map(traffic, options); });
    while (without_gil([&] { return result.wait_for(std::chrono::milliseconds(50)); }) !=
           std::future_status::ready) {
        if (PyErr_CheckSignals() != 0) {
            interrupted = true;
            without_gil([&] { result.wait(); });
            throw py::error_already_set();
        }
    }
    return result.get();
}

py::tuple fit(const Job& job, const std::vector<std::tuple<int, int, std::int64_t, double>>& rows) {
    std::vector<PingPong> measurements;
    for (const auto& [from, to, bytes, seconds] : rows) {
        measurements.push_back({from, to, bytes, seconds});
    }
    const Calibration result = without_gil([&] { return fit_model(job.ranks(), measurements, job.model()); });
    return py::make_tuple(job.with_model(result.model), result.median_error, result.worst_error);
}

py::list parameters(const Job& job, bool with_links) {
    const std::span<const Parameter> own = job.model().parameters();
    py::list rows;
    for (const Parameter& row :
         with_links ? job.model().describe(job.network()) : std::vector(own.begin(), own.end())) {
        rows.append(py::dict("name"_a = row.name, "value"_a = row.value, "unit"_a = row.unit(),
                             "origin"_a = row.origin, "source"_a = row.source));
    }
    return rows;
}

py::dict draw(const Job& job) {
    const MachineDrawing drawing = without_gil([&] { return draw_machine(job.network()); });
    py::list labels;
    for (const auto& [at, text] : drawing.labels) {
        labels.append(py::make_tuple(at.x, at.y, text));
    }
    return py::dict("style"_a = drawing.style, "routers"_a = to_array<double>(drawing.routers),
                    "nodes"_a = to_array<double>(drawing.nodes), "links"_a = to_array<double>(drawing.links),
                    "node_size"_a = drawing.node_size, "labels"_a = labels,
                    "job_nodes"_a = to_array<std::int32_t>(job.allocation().nodes()));
}
} // namespace

void bind_modelling(py::class_<Job>& job) {
    const py::call_guard<py::gil_scoped_release> no_gil;
    job.def("path", trace)
        .def("message_times", message_times)
        .def("evaluate", evaluate)
        .def("verdict", verdict)
        .def(
            "predict",
            [](const Job& self, const Pattern& traffic) {
                return predict_seconds(traffic, self.allocation(), self.placement_of(traffic), self.model());
            },
            no_gil)
        .def(
            "lower_bound",
            [](const Job& self, const Pattern& traffic) {
                return hop_bytes_lower_bound(traffic, self.allocation());
            },
            no_gil)
        .def("link_count", [](const Job& self) { return self.network().link_count(); })
        .def("links", describe_links)
        .def("link_loads",
             [](const Job& self, const Pattern& traffic) {
                 return to_array<std::int64_t>(without_gil([&] {
                     return link_loads(traffic, self.allocation(), self.placement_of(traffic), self.model());
                 }));
             })
        .def("bytes_by_hops",
             [](const Job& self, const Pattern& traffic) {
                 return to_array<std::int64_t>(without_gil([&] {
                     return bytes_by_hops(traffic.guide(), {self.allocation(), self.placement_of(traffic)});
                 }));
             })
        .def("traffic_image",
             [](const Job& self, const Pattern& traffic, int cells) {
                 const Mapping mapping = self.placement_of(traffic);
                 return to_array<double>(without_gil([&] {
                     return traffic_image(traffic.guide(), mapping.slots(), mapping.slot_count(), cells);
                 }));
             })
        .def("map", map)
        .def("fit", fit)
        .def("parameters", parameters)
        .def("draw", draw)
        .def(
            "placement",
            [](const Job& self, const std::string& format, const std::string& path) {
                PlacementFiles::require_nothing_lost(self, format, !path.empty());
                const PlacementFiles files(self, format, !path.empty());
                if (!files.companion.empty() && !path.empty()) {
                    write_file_atomically(PlacementFiles::companion_path(path), files.companion);
                }
                return std::pair(files.text, files.companion.empty() || path.empty()
                                                 ? ""
                                                 : PlacementFiles::advice(self, path));
            },
            no_gil)
        .def("export_gaps", &Job::export_gaps, no_gil)
        .def("export", &Job::export_as, no_gil)
        .def("report", format_report, no_gil);
}
} // namespace topomgr::python
