#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/io/text/table.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <set>

namespace topomgr {
namespace {
/// 0, 1, 2, ... or 1, 2, 3, ...
bool counts_up(std::span<const std::string_view> cells) {
    const std::int64_t first = cells.empty() ? -1 : to_integer(cells.front()).value_or(-1);
    bool rising = first == 0 || first == 1;
    for (std::int64_t at = 0; rising && at < std::ssize(cells); ++at) {
        rising = to_integer(cells[at]) == first + at;
    }
    return rising;
}

/// A matrix may have its columns numbered in a row above, and its rows named or numbered in a column before.
struct Layout {
    /// Stands on the first row of weights.
    Table table;
    std::size_t rows = 0;
    bool numbered_columns = false;
    bool labelled_rows = false;
};

Layout find_layout(const TextFile& file) {
    Layout layout{Table(file)};
    std::vector<std::string_view> first_cells;
    for (Table rows = layout.table; rows.has_row(); rows.next_row()) {
        first_cells.push_back(rows.cell(0));
    }
    if (first_cells.empty()) {
        return layout;
    }
    const std::span<const std::string_view> top = layout.table.cells();
    const std::span<const std::string_view> numbers = top.subspan(to_real(top.front()) ? 0 : 1);
    layout.numbered_columns = numbers.size() + 1 == first_cells.size() && counts_up(numbers);
    if (layout.numbered_columns) {
        layout.table.next_row();
    }
    const auto labels = std::span(first_cells).subspan(layout.numbered_columns ? 1 : 0);
    layout.rows = labels.size();
    // Two edges, "0 1 5" and "1 2 7", must not pass for two numbered rows.
    const bool may_be_numbered = layout.rows > 2 || numbers.size() < top.size();
    layout.labelled_rows = layout.table.cells().size() == layout.rows + 1 &&
                           (!to_real(labels.front()) || (may_be_numbered && counts_up(labels)));
    return layout;
}

bool ends_with_its_sum(std::span<const std::string_view> cells) {
    double sum = 0;
    for (const std::string_view cell : cells.first(cells.size() - 1)) {
        sum += to_real(cell).value_or(0);
    }
    return sum > 0 && to_real(cells.back()) == sum;
}

/// A spreadsheet may have sorted the named rows, or added their totals.
void require_one_row_per_column(const Table& first_row) {
    const std::size_t count = first_row.cells().size() - 1;
    const std::vector<std::string_view> above = first_row.row_above(count, count + 1);
    const auto columns = std::span(above).last(above.empty() ? 0 : count);
    const std::set<std::string_view> column_names(columns.begin(), columns.end());
    std::size_t row = 0;
    for (Table table = first_row; table.has_row(); table.next_row(), ++row) {
        const std::string_view name = table.cell(0);
        if (is_total(name)) {
            table.lines().fail("this looks like a row of totals, and not a task; remove it and its column");
        }
        if (column_names.contains(name) && columns[row] != name) {
            table.lines().fail("row {0} is {1}, but column {0} is {2}; put the rows in the columns' order",
                               row + 1, quoted(name), quoted(columns[row]));
        }
    }
}
} // namespace

bool has_labelled_rows(const TextFile& file) {
    return find_layout(file).labelled_rows;
}

TaskGraph read_dense_matrix(const TextFile& file) {
    Layout layout = find_layout(file);
    Table& table = layout.table;
    if (layout.rows == 0) {
        fail("{}:1: no matrix in this file", file.name());
    }
    if (layout.labelled_rows && !to_real(table.cell(0))) {
        require_one_row_per_column(table);
    } else if (const auto above = table.row_above(layout.rows, layout.rows + 1);
               !above.empty() && is_total(above.back()) && ends_with_its_sum(table.cells())) {
        table.lines().fail("the last column holds totals, and not a task's bytes; remove it and its row");
    }
    const std::size_t first = layout.labelled_rows ? 1 : 0;
    const std::size_t width = table.cells().size();
    const bool square = width == first + layout.rows;
    std::vector<Edge> sends;
    for (int from = 0; table.has_row(); ++from, table.next_row()) {
        if (table.cells().size() != width) {
            table.lines().fail("expected {} as in the matrix's first row, found {}",
                               counted(width - first, "number"), table.cells().size() - first);
        }
        for (std::size_t column = first; square && column < width; ++column) {
            if (const std::int64_t bytes = table.whole_number(column, "a weight in bytes")) {
                sends.push_back({from, static_cast<int>(column - first), bytes});
            }
        }
    }
    if (!square) {
        table.lines().fail("a traffic matrix is square, but this has {} and {}; {}",
                           counted(layout.rows, "row"), counted(width, "column"),
                           layout.rows < width
                               ? "is it cut short?"
                               : "an edge list needs a header with 'source', 'target' and 'bytes'");
    }
    return in_context(file.name(),
                      [&] { return TaskGraph::from_sends(static_cast<int>(layout.rows), sends); });
}
} // namespace topomgr
