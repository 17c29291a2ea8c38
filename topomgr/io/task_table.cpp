#include "topomgr/detail/strings.hpp"
#include "topomgr/io/detail/graph_readers.hpp"
#include "topomgr/io/graph_file.hpp"

namespace topomgr {
namespace {
/// Calls read_row(lines) on each row of a table that has one row per task, all of one width.
template <class ReadRow>
void for_each_task_row(const TextFile& file, int tasks, ReadRow read_row) {
    LineReader lines(file);
    int rows = 0;
    std::size_t width = 0;
    for (bool more = skip_to_numbers(lines); more; more = lines.next_row()) {
        width = rows == 0 ? lines.fields().size() : width;
        if (lines.fields().size() != width) {
            lines.fail("expected {} columns as in the first row, found {}", width, lines.fields().size());
        }
        if (++rows > tasks) {
            lines.fail("more rows than the {} tasks", tasks);
        }
        read_row(lines);
    }
    if (rows < tasks) {
        lines.fail("{} rows for {} tasks", rows, tasks);
    }
}
} // namespace

TaskGraph read_task_coordinates(const std::filesystem::path& path, const TaskGraph& graph) {
    const TextFile file(path);
    std::vector<double> coordinates;
    for_each_task_row(file, graph.task_count(), [&](const LineReader& lines) {
        if (lines.line().find(',') != std::string_view::npos &&
            lines.line().find_first_of(";\t") != std::string_view::npos) {
            lines.fail("a comma may be a decimal mark or a separator here; write decimals with a point");
        }
        for (const std::string_view field : lines.fields()) {
            const auto value = to_real(field);
            if (!value) {
                lines.fail("expected a coordinate, found {}", quoted(field));
            }
            coordinates.push_back(*value);
        }
    });
    const int dimensions = static_cast<int>(coordinates.size() / graph.task_count());
    return in_context(file.name(),
                      [&] { return graph.with_coordinates(dimensions, std::move(coordinates)); });
}

TaskGraph read_task_loads(const std::filesystem::path& path, const TaskGraph& graph) {
    const TextFile file(path);
    std::vector<std::int64_t> loads;
    for_each_task_row(file, graph.task_count(), [&](const LineReader& lines) {
        if (lines.fields().size() != 1) {
            lines.fail("expected one load on each line, found {} fields", lines.fields().size());
        }
        loads.push_back(lines.whole_number(lines.fields()[0], "a load"));
    });
    return in_context(file.name(), [&] { return graph.with_loads(std::move(loads)); });
}
} // namespace topomgr
