#pragma once
#include "topomgr/io/text/cells.hpp"
#include "topomgr/io/text/table_options.hpp"
#include "topomgr/io/text/text_file.hpp"

namespace topomgr {
/// What a column may be for.
struct Role {
    enum class Need {
        optional,
        /// A column under any name will do, if no other is left.
        any_name,
        own_name
    };
    /// Its key in --columns.
    std::string key;
    /// Its plain names in a header, the surest first, and the words that may go before or after one.
    std::string names;
    std::string_view affixes = {};
    /// Its column where there is no header, or -1.
    int place = -1;
    Need need = Need::optional;

    /// Lower for a surer name; empty if the name is not of this role.
    [[nodiscard]] std::optional<int> match(std::string_view name) const;
};

/// Rows of cells as people and programs save them, below any titles and a header. Copy it to look ahead.
///
/// A column gets its role from --columns, or else from its name, or else in settle() from being the only one
/// left. The header is the line that names the needed roles, or else a line of text as wide as the rows and
/// just above them. A comment is a header only if it names them, and prose is a title.
class Table {
public:
    using Column = std::optional<std::size_t>;

    /// Stands on the first row of data. It refuses nothing, as the file may yet prove to be no table.
    Table(const TextFile& file, TableOptions options, std::vector<Role> roles);

    /// Moves to the next row, passing over blank rows, rules, comments, totals and repeats of the header.
    void next_row();
    [[nodiscard]] bool has_row() const { return !cells_.empty(); }
    /// The row's cells up to the last that is not empty, and their number with the empty ones.
    [[nodiscard]] const Cells& cells() const { return cells_; }
    [[nodiscard]] std::size_t cell_count() const { return cell_count_; }
    [[nodiscard]] std::string_view cell(std::size_t column) const {
        return column < cells_.size() ? cells_[column] : std::string_view{};
    }
    [[nodiscard]] const LineReader& lines() const { return lines_; }
    /// The rows from here on, but no more than `most`.
    [[nodiscard]] std::size_t count_rows(std::size_t most) const;
    /// Whether the column numbers the rows from here on, from 0 or 1.
    [[nodiscard]] bool numbers_rows(std::size_t column) const;

    /// Empty without one.
    [[nodiscard]] const Cells& header() const { return header_; }
    /// The header's, or else the first row's.
    [[nodiscard]] std::size_t width() const { return width_; }
    /// How many columns at the left are headed as a data frame's index.
    [[nodiscard]] std::size_t index_columns() const;
    /// For a reader that would notice if a first row of 0, 1, 2, ... were a header.
    void take_numbers_as_data() { starts_with_numbers_ = false; }

    [[nodiscard]] const TableOptions& options() const { return options_; }
    [[nodiscard]] Column column(std::string_view key) const;
    /// As --columns takes it, and as a shell leaves it.
    [[nodiscard]] std::string name_of(std::size_t column) const;
    /// The columns that have no role and are no index.
    [[nodiscard]] std::vector<std::size_t> spare_columns() const;
    /// Refuses a header that may have been mistaken.
    void require_no_doubt() const;
    /// Gives each needed role a column, or refuses.
    void settle();
    /// Names the cause, quotes the header, and proposes `columns`, or else a column for each role.
    [[noreturn]] void refuse(std::string_view cause, std::string columns = {}) const;

    /// Calls read(its number from 0) on each row, and refuses one of another width or kind of label.
    template <class Read>
    void for_each_row(const Read& read) {
        const bool has_numbered_index = index_columns() > 0 && number_in(cell(0));
        for (std::size_t row = 0; has_row(); next_row()) {
            require_like_others(has_numbered_index);
            read(row++);
        }
    }
    [[nodiscard]] std::int64_t whole_number(std::string_view cell, const char* what, std::int64_t low = 0,
                                            std::int64_t high = INT64_MAX) const;
    [[nodiscard]] double real_number(std::string_view cell, const char* what) const;

    /// Adds to what was inferred. report() tells it all in one line.
    void note(std::string inference) { notes_.push_back(std::move(inference)); }
    void forget_notes() { notes_.clear(); }
    void report() const;

private:
    struct Line;
    [[nodiscard]] std::vector<Line> top_lines(const Line& last, std::optional<Line>& comment) const;
    void find_header();
    void take_header(const Line& line, const Line& row);
    void match_names(const Cells& names, std::vector<Column>& columns, std::string* doubt) const;
    [[nodiscard]] bool first_row_is_header();
    void apply_choices();
    void split_row();
    void clear_unless_data();
    void require_like_others(bool has_numbered_index) const;
    [[nodiscard]] std::string_view chosen(const Role& role) const { return options_[role.key]; }

    const TextFile* file_;
    TableOptions options_;
    std::vector<Role> roles_;
    /// By role.
    std::vector<Column> columns_;

    /// The header, or the line that might be one.
    LineReader heading_;
    Cells header_;
    /// Only blanks divide its names, so it could be a title.
    bool is_loose_ = false;
    /// The first row is 0, 1, 2, ..., as a data frame heads columns that have no names.
    bool starts_with_numbers_ = false;
    /// Why settle() must refuse.
    std::string doubt_;
    std::vector<std::string> notes_;

    LineReader lines_;
    char delimiter_ = ' ';
    /// Empty columns to the left of the table.
    std::size_t margin_ = 0;
    std::size_t width_ = 0;
    Cells cells_;
    std::size_t cell_count_ = 0;
    std::int64_t totals_line_ = 0;
};
} // namespace topomgr
