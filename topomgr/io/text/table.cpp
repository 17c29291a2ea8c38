#include "topomgr/io/text/table.hpp"

#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

bool comment_starts_at(std::string_view line, std::size_t at) {
    return starts_comment(line[at]) && (at == 0 || is_blank(line[at - 1])) &&
           !starts_with_cell_error(line.substr(at));
}

bool is_comment(std::string_view line) {
    return !trim(line).empty() && comment_starts_at(trim(line), 0);
}

bool is_rule(std::string_view line) {
    return line.size() >= 3 && line.find_first_not_of("-=` \t") == std::string_view::npos;
}

std::size_t count_numbers(const std::vector<std::string_view>& cells) {
    return std::ranges::count_if(cells, [](std::string_view cell) { return to_real(cell).has_value(); });
}

/// The last line that holds a digit and is no comment. Unlike the first, it is surely data.
std::string_view last_row(std::string_view text) {
    while (!text.empty()) {
        const std::size_t start = text.rfind('\n') + 1;
        const std::string_view line = text.substr(start);
        if (!is_comment(line) && has_digit(line)) {
            return line;
        }
        text = text.substr(0, start == 0 ? 0 : start - 1);
    }
    return {};
}
} // namespace

void split_cells(std::string_view line, char delimiter, std::vector<std::string_view>& cells) {
    cells.clear();
    for (std::size_t at = 0; at < line.size(); ++at) {
        const std::size_t start = at;
        for (bool in_quotes = false; at < line.size(); ++at) {
            in_quotes ^= line[at] == '"';
            if (!in_quotes && (delimiter == ' ' ? is_blank(line[at]) : line[at] == delimiter)) {
                break;
            }
            if (!in_quotes && comment_starts_at(line, at)) {
                line = line.substr(0, at);
                break;
            }
        }
        std::string_view cell = line.substr(start, at - start);
        cell = delimiter == ' ' ? cell : trim(cell);
        if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
            cells.push_back(trim(cell.substr(1, cell.size() - 2)));
        } else if (delimiter != ' ' || !cell.empty()) {
            cells.push_back(cell);
        }
    }
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
}

char delimiter_of(std::string_view line) {
    std::vector<std::string_view> cells;
    const auto divides = [&](char delimiter) {
        split_cells(line, delimiter, cells);
        return cells.size() > 1 || (!cells.empty() && trim(line).ends_with(delimiter));
    };
    // Between tabs, a comma belongs to a number.
    const bool tabbed = divides('\t') && !cells.front().ends_with(',');
    return divides(';') ? ';' : !tabbed && divides(',') ? ',' : ' ';
}

bool has_digit(std::string_view text) {
    return text.find_first_of("0123456789") != text.npos;
}

bool is_total(std::string_view label) {
    constexpr std::array labels{"total", "totals", "grand total", "sum", "all"};
    return std::ranges::count(labels, lower_case(label)) > 0;
}

bool is_title(const LineReader& lines) {
    const std::string_view first = lines.fields().front();
    return first.starts_with("sep=") ||
           (lines.fields().size() > 1 && !has_digit(first) && lines.line().find('=') == first.npos);
}

Table::Table(const TextFile& file, std::size_t narrowest) : file_(&file), lines_(file) {
    const std::string_view last = last_row(file.text());
    delimiter_ = delimiter_of(last);
    split_cells(last, delimiter_, cells_);
    margin_ = std::ranges::find_if_not(cells_, &std::string_view::empty) - cells_.begin();
    width_ = cells_.size() - margin_;
    find_first_row(narrowest);
    width_ = cells_.size();
}

void Table::split_row(std::string_view line, char delimiter, std::vector<std::string_view>& cells) const {
    split_cells(line, delimiter, cells);
    const auto margin_end = cells.begin() + std::min(margin_, cells.size());
    cells.erase(cells.begin(), std::ranges::find_if_not(cells.begin(), margin_end, &std::string_view::empty));
    // Between tabs, a cell may be empty or hold blanks.
    if (delimiter == ' ' && cells.size() != width_ && line.find('\t') != std::string_view::npos) {
        std::vector<std::string_view> tabbed;
        split_cells(line, '\t', tabbed);
        if (tabbed.size() == width_) {
            cells = std::move(tabbed);
        }
    }
}

void Table::next_row() {
    cells_.clear();
    while (cells_.empty() && lines_.next()) {
        if (!is_rule(lines_.line())) {
            split_row(lines_.line(), delimiter_, cells_);
        }
    }
}

/// A row as wide as the table with few numbers in it is data, damaged or not, unless a header follows it.
void Table::find_first_row(std::size_t narrowest) {
    std::optional<Table> doubtful;
    for (next_row(); has_row(); next_row()) {
        const std::size_t numbers = count_numbers(cells_);
        const std::size_t filled = cells_.size() - std::ranges::count(cells_, "");
        if (2 * numbers <= filled && std::ranges::any_of(cells_, starts_with_cell_error)) {
            doubtful = doubtful.value_or(*this);
        } else if (numbers == 0) {
            doubtful.reset();
        } else if (numbers == cells_.size() && numbers < narrowest) {
            continue;
        } else if (2 * numbers > filled || (doubtful && cells_.size() >= width_)) {
            break;
        } else if (cells_.size() >= width_ && (delimiter_ != ' ' || cells_.size() == width_)) {
            doubtful = *this;
        }
    }
    if (doubtful) {
        *this = *doubtful;
    }
}

Table::Names Table::header_in(std::string_view line) const {
    if (is_comment(line)) {
        line.remove_prefix(std::min(line.find_first_not_of("#% \t"), line.size()));
    }
    std::vector<std::string_view> cells;
    split_row(line, delimiter_of(line), cells);
    Names names;
    for (const std::string_view cell : cells) {
        std::erase_if(names.emplace_back(lower_case(cell)),
                      [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
    }
    return names;
}

bool Table::find_header(const std::vector<Names>& required) {
    Names found;
    std::optional<LineReader> misfit;
    for (LineReader above(*file_); above.next() && above.number() < lines_.number();) {
        header_ = header_in(above.line());
        if (!std::ranges::all_of(required, [&](const Names& names) { return column(names).has_value(); })) {
            continue;
        }
        const bool comment = is_comment(above.line());
        // "Bytes from each rank to each other" above comma-separated rows is a title.
        constexpr std::size_t most_loose_names = 4;
        if (delimiter_ != ' ' && !comment && delimiter_of(above.line()) == ' ' &&
            (header_.size() != width_ || width_ > most_loose_names)) {
            continue;
        }
        if (delimiter_ == ' ' && !comment && header_.size() + 1 == width_ && to_integer(cells_.front())) {
            header_.insert(header_.begin(), "");
        }
        if (header_.size() == width_ || (delimiter_ != ' ' && !comment && header_.size() > width_)) {
            found = header_;
            misfit.reset();
        } else if (!comment) {
            misfit = above;
        }
    }
    if (misfit && has_row()) {
        misfit->fail("this header has {}, but line {} has {}",
                     counted(header_in(misfit->line()).size(), "column"), lines_.number(), width_);
    }
    header_ = std::move(found);
    width_ = std::max(width_, header_.size());
    has_index_column_ = !header_.empty() && header_.front().empty();
    return !header_.empty();
}

std::string_view Table::line_above(std::size_t fewest, std::size_t most) const {
    std::string_view found;
    std::vector<std::string_view> cells;
    for (LineReader above(*file_); above.next() && above.number() < lines_.number();) {
        split_row(above.line(), delimiter_, cells);
        if (cells.size() >= fewest && cells.size() <= most && !is_rule(above.line())) {
            found = above.line();
        }
    }
    return found;
}

std::vector<std::string_view> Table::row_above(std::size_t fewest, std::size_t most) const {
    std::vector<std::string_view> cells;
    split_row(line_above(fewest, most), delimiter_, cells);
    return cells;
}

void Table::find_any_header() {
    const std::string_view line = line_above(1, SIZE_MAX);
    std::vector<std::string_view> cells;
    split_row(line, delimiter_, cells);
    const bool is_quoted = line.starts_with('"');
    if (count_numbers(cells) > 0 || (delimiter_ == ' ' && !is_quoted && line.find('\t') == line.npos)) {
        return;
    }
    Names names = header_in(line);
    // R leaves out the name of its row numbers' column.
    if (delimiter_ == ' ' && is_quoted && names.size() + 1 == width_ &&
        trim(lines_.line()).starts_with('"')) {
        names.insert(names.begin(), "");
    }
    if (has_row() && names.size() == width_ && (delimiter_ == ' ' || cells.size() == width_)) {
        header_ = std::move(names);
        has_index_column_ = header_.front().empty();
    }
}

std::optional<std::size_t> Table::column(const Names& names) const {
    for (const std::string& name : names) {
        if (const auto found = std::ranges::find(header_, name); found != header_.end()) {
            return found - header_.begin();
        }
    }
    return std::nullopt;
}

void Table::require_width() const {
    if (cells_.size() > width_ || (cells_.size() < width_ && (header_.empty() || delimiter_ == ' '))) {
        lines_.fail("expected {} as in the {}, found {}", counted(width_, "column"),
                    header_.empty() ? "first row" : "header", cells_.size());
    }
}

std::int64_t Table::whole_number(std::size_t column, const char* what, std::int64_t low,
                                 std::int64_t high) const {
    const std::string_view text = cell(column);
    if (delimiter_ == ';' && text.size() > 4 && text[text.size() - 4] == '.' && text.front() != '0') {
        lines_.fail("the point in {} may mark decimals or thousands; write {} in digits only", quoted(text),
                    what);
    }
    return lines_.whole_number(text, what, low, high);
}
} // namespace topomgr
