#pragma once
#include "topomgr/io/text/table.hpp"

namespace topomgr {
/// A table's labels and weights, if it is taken for a matrix.
struct Matrix {
    explicit Matrix(Table first_row);

    [[nodiscard]] bool has_both_labels() const { return has_row_labels && !columns.empty(); }
    /// Whether the columns' labels are numbers, or one word with a number.
    [[nodiscard]] bool has_numbered_columns() const;
    /// Whether the corner names the rows as "source" or "target". In "from/to" the first word does.
    [[nodiscard]] bool rows_are(std::string_view end) const;
    /// The task of each row and of each column. A pivot table leaves out those that would be empty.
    std::pair<std::vector<int>, std::vector<int>> find_tasks();

    /// Stands on the first row of weights.
    Table table;
    Cells columns;
    std::string_view corner;
    bool has_row_labels = false;
    /// The table's first row of numbers was taken for the columns' labels.
    bool took_first_row = false;
    /// A word or an empty cell, and then numbers, head the columns, as in no other kind of table.
    bool has_corner = false;
    bool has_column_of_totals = false;
    /// Of the weights. Rows are counted only until they outnumber the columns.
    std::size_t width = 0, height = 0;

private:
    void take_first_row_if_labels();
    void pass_corner(Table& rows);
    [[nodiscard]] Cells row_labels() const;
};
} // namespace topomgr
