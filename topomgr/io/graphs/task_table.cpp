#include "topomgr/io/graph_file.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/io/text/table.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>

namespace topomgr {
namespace {
Table::Names task_column_names() {
    return {"task", "rank", "taskid", "rankid"};
}

/// The named columns that the header has; without them, every column that does not number the rows.
std::vector<std::size_t> value_columns(Table& table, const std::vector<Table::Names>& named) {
    std::vector<std::size_t> columns;
    if (table.find_header({named.front()})) {
        for (const Table::Names& names : named) {
            if (const auto column = table.column(names)) {
                columns.push_back(*column);
            }
        }
        return columns;
    }
    if (!table.find_header({task_column_names()})) {
        table.find_header({{""}});
    }
    const auto task_column = table.column(task_column_names());
    for (std::size_t column = table.has_index_column() ? 1 : 0; column < table.width(); ++column) {
        if (column != task_column) {
            columns.push_back(column);
        }
    }
    return columns;
}

/// The first task's number, 0 or 1, if this column holds each task's once.
std::optional<int> first_task_in(Table table, std::size_t column, int tasks) {
    std::vector<std::int64_t> numbers;
    for (; table.has_row(); table.next_row()) {
        numbers.push_back(to_whole_number(table.cell(column)).value_or(-1));
    }
    std::ranges::sort(numbers);
    const bool holds_each =
        std::ssize(numbers) == tasks && tasks > 0 && (numbers.front() == 0 || numbers.front() == 1) &&
        numbers.back() == numbers.front() + tasks - 1 && std::ranges::adjacent_find(numbers) == numbers.end();
    return holds_each ? std::optional(static_cast<int>(numbers.front())) : std::nullopt;
}

/// Calls read_row(task) once for each task: in the order of the rows, unless a column names the task.
template <class ReadRow>
void for_each_task_row(Table& table, int tasks, ReadRow read_row) {
    std::optional<std::size_t> task_column = table.column({"task", "rank"});
    std::optional<int> first_task = task_column ? first_task_in(table, *task_column, tasks) : std::nullopt;
    // An id or a data frame's index, which has no name, may be any label. It counts only if it numbers the
    // tasks.
    for (const char* name : {"taskid", "rankid", "id", "index", ""}) {
        if (const auto column = table.column({name}); column && !task_column) {
            first_task = first_task_in(table, *column, tasks);
            task_column = first_task ? column : std::nullopt;
        }
    }
    const int base = first_task.value_or(0);
    const std::int64_t first_line = table.lines().number();
    std::vector<bool> seen(tasks, false);
    int rows = 0;
    for (; table.has_row(); table.next_row(), ++rows) {
        table.require_width();
        if (rows == tasks) {
            table.lines().fail("more rows than the {}", counted(tasks, "task"));
        }
        const std::int64_t task =
            task_column ? table.whole_number(*task_column, "a task", base, base + tasks - 1) - base : rows;
        if (seen[task]) {
            table.lines().fail("task {} has a row already", task);
        }
        seen[task] = true;
        read_row(task);
    }
    if (rows < tasks) {
        table.lines().fail("{} of numbers for {}{}", counted(rows, "row"), counted(tasks, "task"),
                           rows > 0 ? fmt::format("; the first is on line {}", first_line) : "");
    }
}
} // namespace

TaskGraph read_task_coordinates(const std::filesystem::path& path, const TaskGraph& graph) {
    const TextFile file(path);
    Table table(file);
    const std::vector<std::size_t> columns = value_columns(table, {{"x"}, {"y"}, {"z"}});
    if (std::ssize(columns) > limits::axes) {
        table.lines().fail("too many dimensions: the limit is {}", limits::axes);
    }
    std::vector<double> coordinates(columns.size() * graph.task_count());
    for_each_task_row(table, graph.task_count(), [&](std::size_t task) {
        for (std::size_t axis = 0; axis < columns.size(); ++axis) {
            const std::string_view cell = table.cell(columns[axis]);
            const auto value = to_real(cell);
            if (!value) {
                table.lines().fail("expected a coordinate such as -1.5, found {}", quoted(cell));
            }
            coordinates[task * columns.size() + axis] = *value;
        }
    });
    return in_context(file.name(), [&] {
        return graph.with_coordinates(static_cast<int>(columns.size()), std::move(coordinates));
    });
}

TaskGraph read_task_loads(const std::filesystem::path& path, const TaskGraph& graph) {
    const TextFile file(path);
    Table table(file);
    const std::vector<std::size_t> columns = value_columns(table, {{"load", "weight"}});
    if (table.has_row() && columns.size() != 1) {
        table.lines().fail(
            "expected one load on each line, or a column named 'load'; found {} besides any task numbers",
            counted(std::ssize(columns), "column"));
    }
    std::vector<std::int64_t> loads(graph.task_count());
    for_each_task_row(table, graph.task_count(),
                      [&](std::size_t task) { loads[task] = table.whole_number(columns.front(), "a load"); });
    return in_context(file.name(), [&] { return graph.with_loads(std::move(loads)); });
}
} // namespace topomgr
