#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/io/graphs/matrix_labels.hpp"
#include "topomgr/support/plural.hpp"

#include <algorithm>

namespace topomgr {
namespace {
/// What the first weights look like. A rank rarely sends to itself, so a matrix has an empty diagonal and a
/// list has no such edge; nor has a list of so few edges high ranks.
struct Likeness {
    explicit Likeness(const Matrix& matrix) : of_edges(matrix.width <= 3) {
        constexpr std::size_t enough = 8;
        std::vector<double> top;
        Table rows = matrix.table;
        for (std::size_t at = 0; at < std::min(matrix.width, enough) && rows.has_row();
             ++at, rows.next_row()) {
            const auto value = [&](std::size_t column) {
                return number_in(rows.cell(column + matrix.has_row_labels)).value_or(0);
            };
            top = at == 0 ? std::vector{value(0), value(1), value(2)} : top;
            has_empty_diagonal &= value(at) == 0;
            starts_with_row_numbers &= value(0) == top[0] + double(at) && top[0] <= 1;
            is_symmetric &= at >= top.size() || value(0) == top[at];
            of_edges &= value(0) != value(1) && (matrix.width < 3 || value(2) > 0) &&
                        std::max(value(0), value(1)) <= 2.0 * double(matrix.width);
        }
    }
    bool has_empty_diagonal = true, starts_with_row_numbers = true, is_symmetric = true, of_edges;
};

/// Refuses a table that could be either.
bool is_matrix(const Matrix& matrix, const Table& whole) {
    const bool has_named_rows = matrix.has_both_labels() && !number_in(matrix.table.cell(0));
    if (has_named_rows && std::ranges::count(matrix.columns, matrix.table.cell(0)) > 0) {
        return true;
    }
    if ((whole.column("source") && whole.column("target")) || whole.index_columns() > 1 ||
        whole.cells().back().ends_with('}')) {
        return false;
    }
    if (matrix.has_corner || (has_named_rows && matrix.has_numbered_columns())) {
        return true;
    }
    const Likeness likeness(matrix);
    const bool has_weak_labels = matrix.took_first_row ? matrix.width <= 3
                                                       : matrix.width == 2 && matrix.has_both_labels() &&
                                                             !number_in(matrix.columns[0]);
    if (whole.column("bytes") || whole.column("size") || whole.column("count") ||
        (has_weak_labels && !likeness.has_empty_diagonal)) {
        return false;
    }
    if (matrix.height != matrix.width) {
        whole.require_no_doubt();
        // If so, it is refused as one that is cut short.
        return matrix.width > 3 ? whole.header().empty() && matrix.height < matrix.width
                                : matrix.width == 3 && matrix.height > 1 && likeness.has_empty_diagonal &&
                                      !likeness.of_edges && (matrix.height == 2 || matrix.has_both_labels());
    }
    const bool has_words = !matrix.columns.empty() && !matrix.has_numbered_columns();
    const bool as_matrix =
        likeness.has_empty_diagonal || (matrix.width > 3 && !has_words && !likeness.starts_with_row_numbers);
    if (as_matrix == (likeness.of_edges && !likeness.is_symmetric)) {
        const std::size_t first = matrix.has_row_labels ? 1 : 0;
        whole.refuse("this could be a dense matrix or an edge list",
                     fmt::format("source={},target={}{}, or with --graph-format dense", first + 1, first + 2,
                                 matrix.width > 2 ? fmt::format(",bytes={}", first + 3) : ""));
    }
    return as_matrix;
}
} // namespace

std::optional<TaskGraph> read_dense_matrix(const TextFile& file, const Table& whole, bool is_surely_one) {
    Matrix matrix(whole);
    Table& table = matrix.table;
    if (!is_surely_one && !is_matrix(matrix, whole)) {
        return std::nullopt;
    }
    if (matrix.width == 0 || !table.has_row()) {
        table.lines().fail("no matrix in this file");
    }
    const auto [rows, columns] = matrix.find_tasks();
    const bool is_transposed = matrix.rows_are("target");
    if (matrix.has_row_labels || !matrix.columns.empty() || (matrix.width <= 3 && !is_surely_one)) {
        table.note(fmt::format("read as a matrix with a row for each {}{}",
                               is_transposed ? "receiver" : "sender",
                               matrix.has_column_of_totals ? ", without its column of totals" : ""));
    }
    const std::size_t first = matrix.has_row_labels ? 1 : 0;
    const std::size_t cells = first + matrix.width + (matrix.has_column_of_totals ? 1 : 0);
    std::vector<Edge> sends;
    std::vector<double> sums(matrix.width, 0);
    for (std::size_t row = 0; table.has_row(); ++row, table.next_row()) {
        if (table.cells().size() > cells || table.cell_count() < cells) {
            table.lines().fail("expected {} as in the matrix's first row, found {}",
                               counted(cells - first, "number"), table.cells().size() - first);
        }
        bool holds_sums = row > 1 && row + 1 == rows.size() && sums.back() > 0;
        for (std::size_t column = 0; column < matrix.width; ++column) {
            const std::string_view cell = table.cell(first + column);
            const std::int64_t bytes =
                cell.empty() && matrix.has_both_labels() ? 0 : table.whole_number(cell, "a weight in bytes");
            holds_sums &= sums[column] == double(bytes) && rows[row] == columns.back();
            sums[column] += double(bytes);
            if (bytes > 0) {
                sends.push_back(is_transposed ? Edge{columns[column], rows[row], bytes}
                                              : Edge{rows[row], columns[column], bytes});
            }
        }
        if (holds_sums) {
            table.lines().fail("this row holds the sums of those above; label it and its column 'Total'");
        }
    }
    // A pivot table has no empty column.
    if (rows.size() < columns.size() && std::equal(rows.begin(), rows.end(), columns.begin()) &&
        std::ranges::count(sums, 0) > 0) {
        table.lines().fail("the matrix ends after {} of its {}; is it cut short?", rows.size(),
                           counted(matrix.width, "row"));
    }
    table.report();
    const int tasks = 1 + std::max(std::ranges::max(rows), std::ranges::max(columns));
    const std::int64_t labels = std::ssize(rows) + std::ssize(columns);
    return in_context(file.name(), [&] {
        require_few_silent_tasks(tasks, labels);
        return TaskGraph::from_sends(tasks, sends);
    });
}
} // namespace topomgr
