#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/io/text/leading_digits.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/prefault.hpp"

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
    header.loads_per_task = static_cast<int>(flags / 10 % 10);
    if (fields.size() > 3 && lines.whole_number(fields[3], "a number of loads") > 1) {
        lines.fail("{} loads per task; only one can be balanced", fields[3]);
    }
    if (static_cast<std::size_t>(header.tasks) > lines.bytes_left()) {
        lines.fail("the header promises {}, but the rest of the file is {}; is it cut short?",
                   counted(header.tasks, "task"), counted(lines.bytes_left(), "byte"));
    }
    return header;
}

bool is_comment(std::string_view line) {
    const std::size_t first = line.find_first_not_of(" \t");
    return first != std::string_view::npos && starts_comment(line[first]);
}

/// Collects the rows of tasks, one line at a time.
class RowParser {
public:
    RowParser(const Header& header, std::size_t bytes)
        : header_(header), lead_((header.has_sizes ? 1 : 0) + header.loads_per_task),
          step_(header.has_weights ? 2 : 1) {
        const std::size_t arcs = std::min<std::size_t>(2 * header.edges, bytes / (2 * step_) + 1);
        rows.offsets.reserve(header.tasks + 1);
        reserve_to_fill(rows.neighbours, arcs);
        reserve_to_fill(rows.weights, arcs);
        line_of_task.reserve(header.tasks);
    }

    [[nodiscard]] int tasks_read() const { return static_cast<int>(line_of_task.size()); }

    void parse(const LineReader& lines) {
        if (neighbours_.size() <= lines.line().size() / 2) {
            neighbours_.resize(lines.line().size() / 2 + 1);
            weights_.resize(neighbours_.size(), 1);
        }
        if (!parse_plain(lines.line()) && !parse_with_care(lines)) {
            return;
        }
        if (header_.loads_per_task > 0) {
            loads.push_back(load_);
        }
        rows.neighbours.insert(rows.neighbours.end(), neighbours_.begin(), neighbours_.begin() + degree_);
        rows.weights.insert(rows.weights.end(), weights_.begin(), weights_.begin() + degree_);
        if (std::ssize(rows.neighbours) > 2 * limits::edges) {
            lines.fail("too many edges: the limit is {}", limits::edges);
        }
        rows.offsets.push_back(static_cast<std::int32_t>(rows.neighbours.size()));
        line_of_task.push_back(static_cast<std::int32_t>(lines.number()));
    }

    Adjacency rows;
    std::vector<std::int64_t> loads;
    std::vector<std::int32_t> line_of_task;
    std::int64_t self_arcs = 0;
    /// The first task that is a blank line, or 0.
    std::int64_t first_blank_line = 0;

private:
    /// The usual row: valid neighbours other than the task itself, in digits with one space after each
    /// number.
    bool parse_plain(std::string_view line) {
        const char* at = line.data() + (line.starts_with(' ') ? 1 : 0);
        const char* const end = line.data() + line.size();
        const std::uint64_t tasks = header_.tasks;
        const std::uint64_t self = tasks_read();
        bool plain = at < end;
        for (std::size_t field = 0; plain && field < lead_; ++field) {
            load_ = take_number(at, end, plain);
        }
        std::size_t degree = 0;
        for (; plain && at < end; ++degree) {
            const std::uint64_t neighbour = take_number(at, end, plain) - 1;
            plain &= neighbour < tasks && neighbour != self;
            neighbours_[degree] = static_cast<std::int32_t>(neighbour);
            if (header_.has_weights) {
                weights_[degree] = take_number(at, end, plain);
            }
        }
        degree_ = degree;
        return plain;
    }

    /// Moves past a number and the character after it. The file's padding makes reading ahead safe.
    static std::int64_t take_number(const char*& at, const char* end, bool& plain) {
        const auto [value, length] = leading_digits(at);
        at += length;
        plain &= length > 0 && (at < end ? *at == ' ' : at == end);
        ++at;
        return value;
    }

    /// Any other row. False if it is no task; throws if it is wrong.
    bool parse_with_care(const LineReader& lines) {
        split_fields(lines.line(), fields_);
        // Where every task has a load, a blank row cannot be a task.
        if (fields_.empty() && (lead_ > 0 || is_comment(lines.line()))) {
            return false;
        }
        if (fields_.size() < lead_ || (fields_.size() - lead_) % step_ != 0) {
            lines.fail("task {} has {}, but the header's format asks for {} and then {} per neighbour",
                       tasks_read() + 1, counted(fields_.size(), "number"), lead_, step_);
        }
        if (fields_.empty() && first_blank_line == 0) {
            first_blank_line = lines.number();
        }
        for (std::size_t field = 0; field < lead_; ++field) {
            load_ = lines.whole_number(fields_[field], "a load");
        }
        degree_ = 0;
        for (std::size_t field = lead_; field < fields_.size(); field += step_, ++degree_) {
            const std::int64_t neighbour =
                lines.whole_number(fields_[field], "a neighbour", 1, header_.tasks);
            self_arcs += neighbour == tasks_read() + 1 ? 1 : 0;
            neighbours_[degree_] = static_cast<std::int32_t>(neighbour - 1);
            weights_[degree_] = header_.has_weights ? lines.whole_number(fields_[field + 1], "a weight") : 1;
        }
        return true;
    }

    Header header_;
    /// How many numbers come before the first neighbour, and with each neighbour.
    std::size_t lead_;
    std::size_t step_;
    // The current row.
    std::int64_t load_ = 1;
    std::size_t degree_ = 0;
    std::vector<std::int32_t> neighbours_;
    std::vector<std::int64_t> weights_;
    std::vector<std::string_view> fields_;
};
} // namespace

TaskGraph read_metis(const TextFile& file) {
    LineReader lines(file);
    const Header header = read_header(lines);
    RowParser parser(header, lines.bytes_left());
    while (parser.tasks_read() < header.tasks) {
        if (!lines.next()) {
            lines.fail("the file ends after {} of the {} in its header; is it cut short?",
                       parser.tasks_read(), counted(header.tasks, "task"));
        }
        parser.parse(lines);
    }
    if (lines.next_row()) {
        lines.fail("more rows than the {} in the header{}", counted(header.tasks, "task"),
                   parser.first_blank_line == 0
                       ? ""
                       : fmt::format("; in METIS a blank line, like line {}, is a task without edges",
                                     parser.first_blank_line));
    }

    // Writers differ on whether a self edge counts, and some list edges from one end only. So does a file
    // that is cut inside its last row, but that has no final newline.
    const std::int64_t arcs = std::ssize(parser.rows.neighbours);
    const TaskGraph graph = undirected_graph(file, std::move(parser.rows), parser.line_of_task);
    const bool from_both_ends = std::abs(arcs - 2 * header.edges) <= parser.self_arcs;
    const bool from_one_end = arcs == header.edges && 2 * graph.edge_count() > arcs - parser.self_arcs;
    const bool from_either = graph.edge_count() == header.edges && file.text().ends_with('\n');
    if (!from_both_ends && !from_one_end && !from_either) {
        fail("{}:{}: the header promises {}, or {} neighbour entries, but the rows hold {}", file.name(),
             header.line, counted(header.edges, "edge"), 2 * header.edges, arcs);
    }
    if (graph.edge_count() > header.edges) {
        fail("{}:{}: the header promises {}, but the rows hold {}, some from one end only; is the file cut "
             "short?",
             file.name(), header.line, counted(header.edges, "edge"), graph.edge_count());
    }
    return parser.loads.empty()
               ? graph
               : in_context(file.name(), [&] { return graph.with_loads(std::move(parser.loads)); });
}
} // namespace topomgr
