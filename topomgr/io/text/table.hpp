#pragma once
#include "topomgr/io/text/text_file.hpp"

#include <optional>

namespace topomgr {
/// Rows of mostly numbers, as people and spreadsheets save them: cells divided by commas, semicolons or
/// blanks, perhaps quoted or empty, below any titles and a header. Copy it to look ahead.
class Table {
public:
    /// What one column may be called, in lower-case letters and digits only.
    using Names = std::vector<std::string>;

    /// Stands on the first row of data. A row of fewer than `narrowest` numbers above it is a line of counts.
    explicit Table(const TextFile& file, std::size_t narrowest = 1);

    /// Moves to the next row, passing over blank rows, rules and comments.
    void next_row();
    [[nodiscard]] bool has_row() const { return !cells_.empty(); }
    /// The row's cells, up to the last that is not empty.
    [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
    [[nodiscard]] std::string_view cell(std::size_t column) const {
        return column < cells_.size() ? cells_[column] : std::string_view{};
    }
    [[nodiscard]] const LineReader& lines() const { return lines_; }

    /// Takes as the header the last row above the data, even a comment, that names all of these columns.
    bool find_header(const std::vector<Names>& required);
    /// Takes as the header the row just above the data, whatever it names, if it has the table's width and no
    /// number. Words with only blanks between them could be a title, and do not count.
    void find_any_header();
    /// The cells of the nearest row above this one that has from `fewest` to `most`; empty if there is none.
    [[nodiscard]] std::vector<std::string_view> row_above(std::size_t fewest, std::size_t most) const;
    /// By the first of `names` that the header has.
    [[nodiscard]] std::optional<std::size_t> column(const Names& names) const;
    /// The header's width, or else the first row's.
    [[nodiscard]] std::size_t width() const { return width_; }
    /// The first column has no name, as a data frame's index has none.
    [[nodiscard]] bool has_index_column() const { return has_index_column_; }

    /// Refuses a row of another width. Below a header, a spreadsheet's last cells may be empty.
    void require_width() const;
    [[nodiscard]] std::int64_t whole_number(std::size_t column, const char* what, std::int64_t low = 0,
                                            std::int64_t high = INT64_MAX) const;

private:
    void split_row(std::string_view line, char delimiter, std::vector<std::string_view>& cells) const;
    void find_first_row(std::size_t narrowest);
    [[nodiscard]] std::string_view line_above(std::size_t fewest, std::size_t most) const;
    [[nodiscard]] Names header_in(std::string_view line) const;

    const TextFile* file_;
    LineReader lines_;
    /// ',' or ';', or ' ' for runs of blanks.
    char delimiter_ = ' ';
    /// Empty columns to the left of the table.
    std::size_t margin_ = 0;
    std::size_t width_ = 0;
    bool has_index_column_ = false;
    std::vector<std::string_view> cells_;
    Names header_;
};

/// Splits a line at `delimiter`, or at runs of blanks for ' ', up to any comment. Quotes and blanks around a
/// cell are dropped, and so are empty cells at the end.
void split_cells(std::string_view line, char delimiter, std::vector<std::string_view>& cells);
/// ';' or ',' if it divides the line's cells, and otherwise ' '.
char delimiter_of(std::string_view line);

bool has_digit(std::string_view text);
/// Whether a spreadsheet would label its sums so.
bool is_total(std::string_view label);
/// Whether the current row is a spreadsheet's "sep=", or several words of which the first has no digit.
bool is_title(const LineReader& lines);
} // namespace topomgr
