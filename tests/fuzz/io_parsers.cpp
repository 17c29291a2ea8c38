#include "platforms/descriptions/cray/cray_files.hpp"
#include "platforms/descriptions/site_table/site_table.hpp"
#include "tests/fuzz/parser.hpp"
#include "topomgr/io/graph_file.hpp"
#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/io/hosts/allocation_file.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/io/models/model_file.hpp"
#include "topomgr/io/placements/placement_formats.hpp"
#include "topomgr/io/placements/placement_hosts.hpp"
#include "topomgr/io/recordings/profiles.hpp"
#include "topomgr/job.hpp"
#include "topomgr/job/options.hpp"
#include "topomgr/stencil.hpp"
#include "topomgr/support/spec.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/timing.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace topomgr::fuzz {
namespace {
/// More hosts or tasks than this are legal, but only slow the fuzzer.
constexpr int plenty = 1000;

void require(bool holds, const char* fault) {
    if (!holds) {
        throw std::logic_error(fault);
    }
}

/// Empty where the action refuses its input.
template <class Action>
auto attempt(Action action) -> std::optional<decltype(action())> {
    try {
        return action();
    } catch (const InputError&) {
        return std::nullopt;
    }
}

const Allocation& small_job() {
    static const Allocation job = [] {
        JobOptions options;
        options.machine = "torus:2x2x2x2x2";
        options.hosts = "0,1,2,7";
        options.set("ppn", "2");
        options.node_layout = "xe6-interlagos";
        return make_allocation(options);
    }();
    return job;
}

bool same_traffic(const TaskGraph& a, const TaskGraph& b) {
    return a.adjacency().offsets == b.adjacency().offsets &&
           a.adjacency().neighbours == b.adjacency().neighbours &&
           a.adjacency().weights == b.adjacency().weights;
}

void require_sound(const TaskGraph& graph) {
    const auto rebuilt = attempt([&] { return TaskGraph::from_adjacency(graph.adjacency()); });
    require(rebuilt && same_traffic(graph, *rebuilt), "the rows are untidy or not symmetric");
}

/// An edge list or a Matrix Market file can name so many tasks with one number.
bool may_name_many_tasks(const TextFile& file) {
    for (LineReader lines(file); lines.next_row();) {
        for (const std::string_view field : lines.fields()) {
            if (const double number = to_real(field).value_or(0); number > plenty && number < 2e6) {
                return true;
            }
        }
    }
    return false;
}

TextFile as_windows_saves(const TextFile& file) {
    std::string text = "\xEF\xBB\xBF";
    for (const char c : file.text()) {
        text.append(c == '\n' ? "\r" : "") += c;
    }
    return {file.name(), text};
}

template <TaskGraph (*read)(const TextFile&)>
void read_graph_file(const Input& input) {
    const TextFile file(input.path, 1 << 16);
    if (may_name_many_tasks(file)) {
        return;
    }
    if (const auto told_by_content = attempt([&] { return read_graph(input.path); })) {
        require_sound(*told_by_content);
    }
    const TaskGraph graph = read(file);
    require_sound(graph);
    const auto again = attempt([&] { return read(as_windows_saves(file)); });
    require(again && same_traffic(graph, *again), "CRLF or a byte-order mark changed the graph");
}

TaskGraph read_dense(const TextFile& file) {
    return read_traffic_table(file, {}, "dense");
}

TaskGraph read_edges(const TextFile& file) {
    return read_traffic_table(file, {}, "edges");
}

/// The first line is the value of --columns, and the rest a table, which every reader gets.
void read_table_with_columns(const Input& input) {
    const std::size_t end = std::min(input.text.find('\n'), input.text.size());
    const Settings settings = settings_from(Environment()).with("columns", input.text.substr(0, end));
    const auto file = std::make_shared<const TextFile>("table", input.text.substr(end));
    const auto options = [&](const char* table) { return TableOptions(settings, table); };
    if (may_name_many_tasks(*file)) {
        return;
    }
    const auto graph = attempt([&] { return read_traffic_table(*file, options("graph"), ""); });
    if (graph) {
        require_sound(*graph);
    }
    const auto hosts = attempt([&] { return parse_allocation_file(*file, options("allocation")).size(); });
    for (const char* format : {"slots", "lammps", "bgq"}) {
        attempt([&] { return read_placement({file, format, options("mapping")}, small_job()); });
    }
    static const TaskGraph three = parse_stencil("3");
    attempt([&] { return read_task_loads(*file, three, options("task-loads")); });
    attempt([&] { return read_task_coordinates(*file, three, options("task-coordinates")); });
    attempt(
        [&] { return read_site_table(*file, options("coordinates"), small_job().network().axes(), false); });
    attempt([&] { return read_place_table(*file, options("machine")); });
    if (!graph && hosts.value_or(0) == 0) {
        fail("neither traffic nor hosts");
    }
}

void read_profile(const Input& input) {
    constexpr int ranks = 4;
    std::vector<Edge> sends;
    std::vector<Edge> counts;
    read_openmpi_profile(TextFile("profile", input.text), 0, ranks, sends, counts);
    require_sound(TaskGraph::from_sends(ranks, sends));
}

template <Profile (*read)(const std::vector<TextFile>&)>
void read_recorded(const Input& input) {
    std::vector<TextFile> files;
    if (!may_name_many_tasks(files.emplace_back("recorded", input.text))) {
        require_sound(read(files).traffic.total());
    }
}

void require_fold_keeps(const std::vector<std::string>& hosts) {
    require(attempt([&] { return expand_hostlist(fold_hostlist(hosts)); }) == hosts,
            "folding changed the hosts");
}

void read_hostlist(const Input& input) {
    if (const std::int64_t size = hostlist_size(input.text); size <= plenty) {
        const std::vector<std::string> hosts = expand_hostlist(input.text);
        require(std::ssize(hosts) == size, "the size was not foreseen");
        require_fold_keeps(hosts);
    }
}

void read_allocation(const Input& input) {
    const TextFile file("hosts", input.text);
    if (parse_allocation_file(file).size() <= plenty) {
        std::vector<std::string> hosts;
        for (const HostMention& mention : read_allocation_file(file)) {
            hosts.push_back(mention.name);
        }
        require_fold_keeps(hosts);
    }
}

void read_any_placement(const Input& input) {
    const TextFile file(input.path, 1 << 16);
    const bool is_large =
        attempt([&] { return parse_allocation_file(file, {}, HostsOf::ranks).size(); }) > plenty;
    if (is_large && read_placement_source(input.path).format == "hostfile") {
        return;
    }
    attempt([&] { return read_placement_hosts(read_placement_source(input.path)); });
    for (const std::string& format : placement_formats()) {
        if (!is_large || format != "hostfile") {
            attempt([&] { return read_placement(format + ":" + input.path.string(), small_job()); });
        }
    }
    const Allocation allocation = with_placement_cores(read_placement_source(input.path), small_job());
    const Mapping mapping = read_placement(input.path, allocation);
    require(TopoManager(allocation, mapping).coordinates(0).size() == 6, "rank 0 is nowhere");
    require(std::ranges::count(format_placement("rankfile", allocation, mapping), '\n') ==
                mapping.task_count(),
            "a rankfile has a line for each task");
}

void read_task_table(const Input& input) {
    static const TaskGraph three = parse_stencil("3");
    if (!attempt([&] { return read_task_loads(TextFile(input.path), three); })) {
        const TaskGraph placed = read_task_coordinates(TextFile(input.path), three);
        require(std::ssize(placed.coordinates()) == 3 * placed.dimensions(), "a task has no position");
    }
}

/// A file if it starts like JSON, and otherwise settings.
void read_time_model(const Input& input) {
    const Network& network = small_job().network();
    const bool is_file = input.text.starts_with('{') || input.text.starts_with('[');
    const TimeModel model =
        is_file ? read_model(input.path, TimeModel(network)) : TimeModel(network).with_settings(input.text);
    require(!format_model(model).empty(), "the model cannot be saved");
    static const TaskGraph ring = parse_stencil("8");
    const double seconds = predict_seconds(ring, small_job(), Mapping::launcher_order(8, 8), model);
    require(std::isfinite(seconds) && seconds >= 0, "the model predicts no time");
}

/// A pattern if it has a colon, and otherwise a stencil.
void read_traffic_spec(const Input& input) {
    const std::size_t colon = input.text.find(':');
    const bool is_pattern = colon != std::string::npos;
    double tasks = 1;
    for (const int extent : parse_extents(Spec(input.text.substr(is_pattern ? colon + 1 : 0)).shape())) {
        tasks *= extent;
    }
    if (tasks <= 64 || tasks > limits::ranks) {
        require_sound(is_pattern ? parse_pattern(input.text).total() : parse_stencil(input.text));
    }
}

const Registration io_parsers{{"metis", read_graph_file<read_metis>},
                              {"scotch", read_graph_file<read_scotch>},
                              {"matrix-market", read_graph_file<read_matrix_market>},
                              {"dense", read_graph_file<read_dense>},
                              {"edges", read_graph_file<read_edges>},
                              {"columns", read_table_with_columns},
                              {"openmpi-profile", read_profile},
                              {"recording", read_recorded<read_recording>},
                              {"nccl-log", read_recorded<read_nccl_logs>},
                              {"hostlist", read_hostlist},
                              {"allocation", read_allocation},
                              {"placement", read_any_placement},
                              {"task-table", read_task_table},
                              {"time-model", read_time_model},
                              {"traffic-spec", read_traffic_spec}};
} // namespace
} // namespace topomgr::fuzz
