#include "topomgr/io/graph_file.hpp"
#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/io/text/table.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace topomgr {
namespace {
/// The tasks that the row promises if it could be a METIS header, and otherwise 0.
double tasks_in_metis_header(const Table& table) {
    const std::string_view format = table.cell(2);
    const bool plausible = delimiter_of(table.lines().line()) == ' ' && table.width() <= 4 &&
                           format.size() <= 3 && format.find_first_not_of("01") == std::string_view::npos;
    return plausible ? to_real(table.cell(0)).value_or(0) : 0;
}

/// About as many rows as the header promises, or fewer; and either they differ in length, or they all start
/// with a task's number.
bool could_be_damaged_metis(Table table, double tasks) {
    double rows = 0;
    bool ragged = false;
    bool in_range = true;
    for (table.next_row(); table.has_row() && ++rows <= 2 * tasks; table.next_row()) {
        const double first = to_real(table.cell(0)).value_or(1);
        ragged |= table.cells().size() != table.width();
        in_range &= first >= 1 && first <= tasks;
    }
    return rows <= 2 * tasks && (ragged || (in_range && tasks > 1));
}

bool is_square(Table table) {
    std::size_t rows = 0;
    for (; table.has_row() && rows <= table.width(); table.next_row()) {
        ++rows;
    }
    return rows == table.width();
}

/// Two or three rows of as many numbers. With an empty diagonal they are a matrix. They are edges if they are
/// not symmetric and name no more ranks than so few edges can join.
TaskGraph read_tiny_square(const TextFile& file, const Table& first_row) {
    std::vector<std::vector<std::string_view>> rows;
    for (Table table = first_row; table.has_row(); table.next_row()) {
        table.require_width();
        rows.push_back(table.cells());
    }
    bool empty_diagonal = true;
    bool symmetric = true;
    bool small_ranks = true;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t column = 0; column < rows.size(); ++column) {
            const double value = to_real(rows[row][column]).value_or(0);
            empty_diagonal &= row != column || value == 0;
            symmetric &= rows[row][column] == rows[column][row];
            small_ranks &= column >= 2 || value <= 2.0 * static_cast<double>(rows.size());
        }
    }
    if (!empty_diagonal && (symmetric || !small_ranks)) {
        first_row.lines().fail("this could be a dense matrix or an edge list; say which with --graph-format");
    }
    return empty_diagonal ? read_dense_matrix(file) : read_edge_list(file);
}
} // namespace

TaskGraph read_bare_numbers(const TextFile& file) {
    const Table table(file);
    if (table.width() < 2) {
        fail("{}:{}: no traffic in this file; the formats are {}", file.name(),
             table.has_row() ? table.lines().number() : 1, fmt::join(graph_formats(), ", "));
    }
    if (has_edge_list_header(file)) {
        return read_edge_list(file);
    }
    // Other files do not match the counts in a METIS header by chance.
    if (const double tasks = tasks_in_metis_header(table); tasks >= 1) {
        try {
            return read_metis(file);
        } catch (const InputError& error) {
            if (could_be_damaged_metis(table, tasks)) {
                fail("{} (read as METIS; name another format with --graph-format)", error.what());
            }
        }
    }
    if (table.width() > 3 || has_labelled_rows(file)) {
        return read_dense_matrix(file);
    }
    return is_square(table) ? read_tiny_square(file, table) : read_edge_list(file);
}
} // namespace topomgr
