#include "topomgr/detail/strings.hpp"
#include "topomgr/io/detail/graph_readers.hpp"
#include "topomgr/limits.hpp"

#include <algorithm>

namespace topomgr {
namespace {
struct Header {
    int tasks = 0;
    std::int64_t edges = 0;
    bool has_sizes = false;
    int loads_per_task = 0;
    bool has_weights = false;
    std::int64_t line = 0;
};

Header read_header(LineReader& lines) {
    if (!skip_to_numbers(lines) || lines.fields().size() < 2 || lines.fields().size() > 4) {
        lines.fail("expected a METIS header: tasks, edges, and optionally a format and a number of loads");
    }
    const auto& fields = lines.fields();
    Header header;
    header.line = lines.number();
    header.tasks = static_cast<int>(lines.whole_number(fields[0], "the number of tasks", 1, limits::ranks));
    header.edges = lines.whole_number(fields[1], "the number of edges", 0, limits::edges);
    const std::int64_t flags = fields.size() > 2 ? lines.whole_number(fields[2], "a format", 0, 111) : 0;
    if (flags % 10 > 1 || flags / 10 % 10 > 1) {
        lines.fail("the format is three digits of 0 or 1, found {}", quoted(fields[2]));
    }
    header.has_sizes = flags >= 100;
    header.has_weights = flags % 10 == 1;
    if (flags / 10 % 10 == 1) {
        header.loads_per_task = 1;
        if (fields.size() > 3 && lines.whole_number(fields[3], "a number of loads") > 1) {
            lines.fail("{} loads per task; only one can be balanced", fields[3]);
        }
    }
    if (static_cast<std::size_t>(header.tasks) > lines.bytes_left()) {
        lines.fail("the header promises {} tasks, but only {} bytes follow; is the file cut short?",
                   header.tasks, lines.bytes_left());
    }
    return header;
}

/// Puts the current line's numbers at the front of `numbers`, and returns how many there are.
std::size_t read_numbers(const LineReader& lines, std::vector<std::int64_t>& numbers) {
    const std::string_view line = lines.line();
    if (numbers.size() <= line.size() / 2) {
        numbers.resize(line.size() / 2 + 1);
    }
    std::int64_t* out = numbers.data();
    // A line is followed by its ending or by the file's padding, either of which stops a run of digits.
    for (const char *at = line.data(), *end = at + line.size(); at < end;) {
        const char* start = at;
        std::uint64_t value = 0;
        for (unsigned digit = 0; (digit = static_cast<unsigned char>(*at) - '0') < 10; ++at) {
            value = 10 * value + digit;
        }
        if (at > start && at - start <= 18 && (*at == ' ' || at == end)) [[likely]] {
            *out++ = static_cast<std::int64_t>(value);
            ++at;
            continue;
        }
        while (at < end && !is_separator(*at) && !starts_comment(*at)) {
            ++at;
        }
        if (at > start) {
            *out++ = lines.whole_number({start, at}, "a neighbour, weight or load");
        }
        at = at < end && starts_comment(*at) ? end : at + 1;
    }
    return out - numbers.data();
}

bool is_comment(std::string_view line) {
    const std::size_t first = line.find_first_not_of(" \t");
    return first != std::string_view::npos && starts_comment(line[first]);
}
} // namespace

TaskGraph read_metis(const TextFile& file) {
    LineReader lines(file);
    const Header header = read_header(lines);
    const std::size_t lead = (header.has_sizes ? 1 : 0) + header.loads_per_task;
    const std::size_t step = header.has_weights ? 2 : 1;

    Adjacency rows;
    const std::size_t room = std::min<std::size_t>(2 * header.edges, lines.bytes_left() / (2 * step) + 1);
    rows.offsets.reserve(header.tasks + 1);
    rows.neighbours.reserve(room);
    rows.weights.reserve(room);
    std::vector<std::int64_t> loads;
    std::vector<std::int32_t> line_of_task;
    line_of_task.reserve(header.tasks);
    std::vector<std::int64_t> numbers;
    std::int64_t self_arcs = 0;
    std::int64_t first_blank = 0;
    for (int task = 0; task < header.tasks;) {
        if (!lines.next()) {
            lines.fail("the file ends after {} of the {} tasks in its header; is it cut short?", task,
                       header.tasks);
        }
        const std::size_t count = read_numbers(lines, numbers);
        // Where every task has a load, a blank row cannot be a task.
        if (count == 0 && (lead > 0 || is_comment(lines.line()))) {
            continue;
        }
        if (count < lead || (count - lead) % step != 0) {
            lines.fail(
                "task {} has {} numbers, but the header's format asks for {} and then {} per neighbour",
                task + 1, count, lead, step);
        }
        first_blank = first_blank == 0 && count == 0 ? lines.number() : first_blank;
        if (header.loads_per_task > 0) {
            loads.push_back(numbers[lead - 1]);
        }
        for (std::size_t at = lead; at < count; at += step) {
            if (numbers[at] < 1 || numbers[at] > header.tasks) {
                lines.fail("neighbour {} is outside 1..{}; METIS counts from 1", numbers[at], header.tasks);
            }
            self_arcs += numbers[at] == task + 1 ? 1 : 0;
            rows.neighbours.push_back(static_cast<std::int32_t>(numbers[at] - 1));
            rows.weights.push_back(header.has_weights ? numbers[at + 1] : 1);
        }
        if (std::ssize(rows.neighbours) > 2 * limits::edges) {
            lines.fail("too many edges: the limit is {}", limits::edges);
        }
        rows.offsets.push_back(static_cast<std::int32_t>(rows.neighbours.size()));
        line_of_task.push_back(static_cast<std::int32_t>(lines.number()));
        ++task;
    }
    if (lines.next_row()) {
        lines.fail(
            "more rows than the {} tasks in the header{}", header.tasks,
            first_blank == 0
                ? ""
                : fmt::format("; in METIS a blank line, like line {}, is a task without edges", first_blank));
    }

    // Writers differ on whether a self edge counts, and some list every edge from one end only.
    const std::int64_t arcs = std::ssize(rows.neighbours);
    const TaskGraph graph = undirected_graph(file, std::move(rows), line_of_task);
    const bool from_both_ends = std::abs(arcs - 2 * header.edges) <= self_arcs;
    const bool from_one_end = arcs == header.edges && 2 * graph.edge_count() > arcs - self_arcs;
    if (!from_both_ends && !from_one_end) {
        fail("{}:{}: the header's {} edges need {} neighbour entries, but the rows hold {}", file.name(),
             header.line, header.edges, 2 * header.edges, arcs);
    }
    return loads.empty() ? graph
                         : in_context(file.name(), [&] { return graph.with_loads(std::move(loads)); });
}
} // namespace topomgr
