#include "topomgr/detail/strings.hpp"
#include "topomgr/io/detail/graph_readers.hpp"

namespace topomgr {
namespace {
/// A spreadsheet or a data frame may number the columns in a row above and the rows in a column before.
bool counts_up(const std::vector<std::string_view>& fields) {
    const auto first = to_integer(fields.front());
    for (std::size_t column = 0; column < fields.size(); ++column) {
        if (!first || *first < 0 || *first > 1 ||
            to_integer(fields[column]) != *first + std::int64_t(column)) {
            return false;
        }
    }
    return true;
}
} // namespace

DenseShape dense_shape(const TextFile& file) {
    DenseShape shape{LineReader(file)};
    LineReader lines(file);
    // With named rows, the matrix starts at the first row that is numbers but for its first field.
    const auto is_data = [](const std::vector<std::string_view>& fields) {
        return to_real(fields.back()) &&
               (to_real(fields.front()) || (fields.size() > 2 && to_real(fields[1])));
    };
    while (lines.next_row() && !is_data(lines.fields())) {
    }
    if (lines.fields().empty()) {
        return shape;
    }
    shape.first_row = lines;
    LineReader second = lines;
    second.next_row();
    for (shape.rows = 1; lines.next_row();) {
        ++shape.rows;
    }
    const auto& top = shape.first_row.fields();
    const bool corner = !to_real(top.front()) && counts_up({top.begin() + 1, top.end()});
    if ((corner && to_real(second.fields().empty() ? "" : second.fields().front())) ||
        (counts_up(top) && shape.rows == std::ssize(top) + 1)) {
        shape.first_row = second;
        --shape.rows;
    }
    const auto& fields = shape.first_row.fields();
    shape.labelled = !fields.empty() && std::ssize(fields) == shape.rows + 1 &&
                     (!to_real(fields.front()) || shape.first_row.number() == second.number());
    shape.columns = std::ssize(fields) - (shape.labelled ? 1 : 0);
    return shape;
}

TaskGraph read_dense_matrix(const TextFile& file) {
    const DenseShape shape = dense_shape(file);
    LineReader lines = shape.first_row;
    if (shape.rows == 0 || shape.rows != shape.columns) {
        fail("{}:{}: a traffic matrix is square, but this has {} rows and {} columns; is it cut short?",
             file.name(), std::max<std::int64_t>(lines.number(), 1), shape.rows, shape.columns);
    }
    const int labels = shape.labelled ? 1 : 0;
    std::vector<Edge> sends;
    for (int from = 0; from < shape.rows; ++from, lines.next_row()) {
        if (std::ssize(lines.fields()) != shape.columns + labels) {
            lines.fail("expected {} numbers in each row of the matrix, found {}", shape.columns,
                       std::ssize(lines.fields()) - labels);
        }
        for (int to = 0; to < shape.columns; ++to) {
            if (const auto bytes = lines.whole_number(lines.fields()[labels + to], "a weight in bytes")) {
                sends.push_back({from, to, bytes});
            }
        }
    }
    return in_context(file.name(),
                      [&] { return TaskGraph::from_sends(static_cast<int>(shape.rows), sends); });
}
} // namespace topomgr
