#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/io/text/task_rows.hpp"
#include "topomgr/support/plural.hpp"

namespace topomgr {
namespace {
/// The number of tasks tells whether a first row of 0, 1, 2, ... is a header.
Table open_task_table(const TextFile& file, const TableOptions& options, std::vector<Role> roles,
                      std::size_t tasks) {
    Table table(file, options, with_task_roles(std::move(roles)));
    const bool is_numbered =
        table.header().empty() && table.cell(0) == "0" && (table.width() == 1 || count_up(table.cells()));
    const bool has_extra_row = table.count_rows(tasks + 2) == tasks + 1;
    if (is_numbered && has_extra_row && options["header"] != "no") {
        table.refuse(
            fmt::format("there is a row too many for {}, which may be this header", counted(tasks, "task")),
            options.spelling("header") + "=yes");
    }
    table.take_numbers_as_data();
    if (const std::size_t rows = table.count_rows(SIZE_MAX); rows != tasks) {
        table.lines().fail("{} of numbers from here on, for {}", counted(rows, "row"),
                           counted(tasks, "task"));
    }
    return table;
}
} // namespace

TaskGraph read_task_coordinates(const TextFile& file, const TaskGraph& graph, const TableOptions& options) {
    constexpr std::string_view affixes = "coord coordinate pos position";
    Table table = open_task_table(
        file, options,
        {{"x", "x", affixes}, {"y", "y", affixes}, {"z", "z", affixes}, {"load", "load weight"}},
        graph.task_count());
    table.require_no_doubt();
    std::vector<std::size_t> columns;
    for (const char* axis : {"x", "y", "z"}) {
        columns.insert(columns.end(), table.column(axis) ? 1 : 0, table.column(axis).value_or(0));
    }
    if (!columns.empty()) {
        table.settle();
    } else if (columns = table.spare_columns(); !table.header().empty()) {
        table.note(fmt::format("read {} as coordinates", counted(columns.size(), "column")));
    } else if (columns.size() > 1 && graph.task_count() > 2 && !table.column("task") &&
               table.numbers_rows(0)) {
        table.refuse("the first column could hold tasks or coordinates",
                     fmt::format("{}=1,{}=2", options.spelling("task"), options.spelling("x")));
    }
    if (std::ssize(columns) > limits::axes) {
        table.lines().fail("too many dimensions: the limit is {}", limits::axes);
    }
    const std::vector<std::int32_t> tasks = task_of_each_row(table);
    std::vector<double> coordinates(columns.size() * tasks.size());
    table.for_each_row([&](std::size_t row) {
        for (std::size_t axis = 0; axis < columns.size(); ++axis) {
            coordinates[tasks[row] * columns.size() + axis] =
                table.real_number(table.cell(columns[axis]), "a coordinate");
        }
    });
    table.report();
    return in_context(file.name(), [&] {
        return graph.with_coordinates(static_cast<int>(columns.size()), std::move(coordinates));
    });
}

TaskGraph read_task_loads(const TextFile& file, const TaskGraph& graph, const TableOptions& options) {
    Table table = open_task_table(file, options, {{"load", "load weight", "task", 0, Role::Need::any_name}},
                                  graph.task_count());
    table.settle();
    const std::vector<std::int32_t> tasks = task_of_each_row(table);
    std::vector<std::int64_t> loads(tasks.size());
    table.for_each_row([&, column = *table.column("load")](std::size_t row) {
        loads[tasks[row]] = table.whole_number(table.cell(column), "a load");
    });
    table.report();
    return in_context(file.name(), [&] { return graph.with_loads(std::move(loads)); });
}
} // namespace topomgr
