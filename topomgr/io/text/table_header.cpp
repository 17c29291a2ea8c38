// Which line of a table is its header, and which role each name has.
#include "topomgr/io/text/table.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/support/words.hpp"

#include <algorithm>

namespace topomgr {
namespace {
/// Bounds the search for a header in a file that holds only text.
constexpr std::size_t most_top_lines = 64;

std::size_t leading_empty(const Cells& cells) {
    return std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
}
} // namespace

std::optional<int> Role::match(std::string_view name) const {
    const std::string plain = plain_name(name);
    const auto is_affix = [&](const std::string& part) { return part.empty() || is_among(part, affixes); };
    int order = 0;
    for (std::string_view rest = names; !rest.empty(); order += 2) {
        const std::string_view word = take_word(rest);
        for (const std::size_t at : {plain.find(word), plain.rfind(word)}) {
            if (at != plain.npos && is_affix(plain.substr(0, at)) &&
                is_affix(plain.substr(at + word.size()))) {
                return order + (plain == word ? 0 : 1);
            }
        }
    }
    return std::nullopt;
}

/// A line near the top, divided by its own delimiter.
struct Table::Line {
    Line(const Table& table, const LineReader& lines) : at(lines), text(lines.line()) {
        if (split_cells(text, ' ', cells) == 0) {
            is_comment = true;
            text.remove_prefix(std::min(text.find_first_not_of("#% \t"), text.size()));
            if (std::string_view rest = text; take_word(rest).ends_with(':')) {
                text = rest; // "# columns: a b"
            }
        }
        delimiter = delimiter_of(text);
        split_cells(text.find_first_not_of("-=`|+:,; \t") == text.npos ? "" : text, delimiter, cells);
        numbers = std::ranges::count_if(cells, [](auto cell) { return number_in(cell).has_value(); });
        is_numeric = 2 * numbers > cells.size() - std::ranges::count(cells, "");
        // "host slots=2" is a launcher's line.
        may_be_header = !is_numeric && (delimiter != ' ' || text.find('=') == text.npos) &&
                        table.options_["header"] != "no";
        table.match_names(may_be_header ? cells : Cells{}, columns, nullptr);
        known = std::ranges::count_if(columns, &Column::has_value);
        names_all = known > 0;
        for (std::size_t role = 0; role < columns.size(); ++role) {
            const Role& each = table.roles_[role];
            names_all &= columns[role] || each.need == Role::Need::optional || to_integer(table.chosen(each));
        }
        // "receiver sender size in bytes" must not pass for a title.
        const bool is_swapped = columns.size() > 1 && columns[0] == 1U && columns[1] == 0U;
        may_be_header &= (names_all && (delimiter != ' ' || is_swapped)) || !is_prose(text);
        names_all &= may_be_header;
    }

    /// Spreadsheets leave out empty cells at a row's end, and R the name of the row labels.
    [[nodiscard]] bool fits(const Line& row) const {
        return may_be_header && row.cells.size() <= cells.size() + (is_comment ? 0 : 1) &&
               (row.cells.size() >= cells.size() ||
                (!is_comment && delimiter != ' ' && (names_all || delimiter == row.delimiter)));
    }

    /// Whether it is data, damaged or not, as the file's last row surely is.
    [[nodiscard]] bool is_like(const Line& last) const {
        const bool has_value = numbers > 0 || std::ranges::any_of(cells, starts_with_cell_error);
        const bool is_as_wide = cells.size() >= last.cells.size() &&
                                (last.cells.size() > 1 || last.numbers == 0 || cells.size() == 1) &&
                                !is_prose(text);
        const bool looks_alike =
            is_as_wide && (last.numbers > 0 ? has_value : has_digit(text) >= has_digit(last.text));
        return starts_like(last) || (!names_all && (is_numeric || looks_alike));
    }

    /// With the same word before a number, as "n1" and "n20" do.
    [[nodiscard]] bool starts_like(const Line& last) const {
        return has_digit(cells[0]) && has_digit(last.cells[0]) &&
               stem_of(cells[0]) == stem_of(last.cells[0]) && !is_prose(text);
    }

    LineReader at;
    std::string_view text;
    Cells cells;
    char delimiter;
    std::size_t numbers;
    /// By role.
    std::vector<Column> columns;
    std::size_t known;
    bool is_comment = false, is_numeric, may_be_header, names_all, is_data = false;
};

/// Down to a line that is surely data. `comment` gets the last comment above the data that could be a header.
std::vector<Table::Line> Table::top_lines(const Line& last, std::optional<Line>& comment) const {
    std::vector<Line> top;
    bool has_data = false;
    bool has_names = false;
    for (LineReader lines(*file_); top.size() < most_top_lines && lines.next();) {
        Line line(*this, lines);
        if (line.is_comment && !has_data && line.known > 0 && (line.names_all || line.fits(last))) {
            comment = line;
        }
        if (line.is_comment || line.cells.empty()) {
            continue;
        }
        has_names |= line.names_all;
        has_data |= line.is_data = line.is_like(last);
        top.push_back(line);
        // A title may hold a number, or be one.
        const bool is_sure = last.numbers > 0 ? line.is_numeric && line.cells.size() >= last.cells.size()
                                              : line.starts_like(last);
        if (line.is_data && (has_names || is_sure)) {
            break;
        }
    }
    return top;
}

void Table::find_header() {
    Line last(*this, lines_);
    for (LineReader lines(*file_); (last.is_comment || last.cells.empty()) && lines.last_row();) {
        last = Line(*this, lines);
    }
    std::optional<Line> comment;
    const std::vector<Line> top = last.cells.empty() ? std::vector<Line>{} : top_lines(last, comment);
    auto row = std::ranges::find_if(top, &Line::is_data);
    auto header = top.end();
    for (auto line = top.begin(); top.end() - line > 1; ++line) {
        const bool is_better =
            header == top.end() || line->known > header->known || header->cells.size() == 1;
        header = line->names_all && !line->is_data && line->fits(top.back()) && is_better ? line : header;
    }
    if (header == top.end() && row != top.end() && row != top.begin()) {
        // A pivot table may name its row labels on a line of their own.
        const bool has_corner = row - top.begin() > 1 && row[-1].cells.size() == 1 && row->cells.size() > 2;
        const auto above = row - (has_corner ? 2 : 1);
        header = above->fits(*row) ? above : header;
    }
    row = header == top.end() ? row : header + 1;
    if (row == top.end()) {
        return;
    }
    lines_ = heading_ = row->at;
    // Without a header to count them against, several tabs only align the columns.
    const Cells& model = (header == top.end() ? row : header)->cells;
    const bool has_gap = std::find(model.begin() + leading_empty(model), model.end(), "") != model.end();
    const bool is_header_delimited = header != top.end() && header->delimiter != ' ' &&
                                     row->text.find(header->delimiter) != row->text.npos;
    delimiter_ = is_header_delimited ? header->delimiter : row->delimiter;
    delimiter_ = delimiter_ == '\t' && has_gap ? ' ' : delimiter_;
    margin_ = std::min({leading_empty(model), leading_empty(row->cells), leading_empty(last.cells)});
    width_ = SIZE_MAX;
    split_row();
    width_ = cells_.size();

    const auto title = std::find_if(top.begin(), std::min(header, row), [](const Line& line) {
        return !lower_case(line.text).starts_with("sep=");
    });
    if (title != std::min(header, row)) {
        note(fmt::format("took {} for a title", quoted(title->text)));
    }
    const auto misfit = std::find_if(top.begin(), row, [](const Line& line) { return line.names_all; });
    if (header != top.end()) {
        take_header(*header, *row);
    } else if (misfit != row && width_ > 1) {
        heading_ = misfit->at;
        doubt_ = fmt::format("this header has {}, but line {} has {}",
                             counted(misfit->cells.size(), "column"), lines_.number(), width_);
    } else if (comment) {
        take_header(*comment, *row);
    }
}

/// Takes the line as the header, unless it proves to be a title or a remark.
void Table::take_header(const Line& line, const Line& row) {
    Cells names(line.cells.begin() + std::min(margin_, leading_empty(line.cells)), line.cells.end());
    if (delimiter_ == ' ') {
        names.erase(std::remove(names.begin() + 1, names.end(), ""), names.end());
    }
    std::vector<std::pair<std::size_t, int>> places;
    for (std::size_t role = 0; role < roles_.size(); ++role) {
        if (line.columns[role]) {
            places.emplace_back(*line.columns[role], roles_[role].place);
        }
    }
    std::ranges::sort(places);
    const auto is_in_place = [](auto place) { return static_cast<int>(place.first) == place.second; };
    const auto doubt = [&](const char* cause) {
        heading_ = line.at;
        doubt_ = cause;
    };
    const bool is_all_known = line.known == names.size();
    if (line.is_comment && !(line.fits(row) && (is_all_known || (line.names_all && line.known > 1)))) {
        const auto place = [](auto each) { return static_cast<unsigned>(each.second); };
        const bool has_more = std::ranges::count_if(roles_, [](const Role& role) {
                                  return role.place >= 0;
                              }) < std::ssize(names);
        if (line.fits(row) ? has_more || !std::ranges::all_of(places, is_in_place)
                           : !std::ranges::is_sorted(places, {}, place)) {
            doubt("this comment could be a header that puts the columns in another order");
        }
        return;
    }
    if (names.size() + 1 == width_) {
        const bool names_first = std::ranges::any_of(places, [](auto each) { return each.second == 0; });
        // R quotes its row labels, and pandas indents the names above its own.
        const bool is_labelled =
            to_real(cells_[0])
                ? row.text.starts_with('"') ||
                      (line.names_all && line.text.starts_with(' ') && !row.text.starts_with(' '))
                : names.size() > 1 && (!names_first || std::ranges::count(names, cells_[0]) > 0);
        if (!is_labelled) {
            if (line.names_all || (numbers_rows(0) && (cells_[0] == "1" || delimiter_ != ' '))) {
                doubt("the rows have one column more than this header, which may be their labels");
            }
            return note(fmt::format("took {} for a title", quoted(line.text)));
        }
        names.insert(names.begin(), "");
    }
    heading_ = line.at;
    header_ = std::move(names);
    width_ = header_.size();
    is_loose_ = line.delimiter == ' ' && !line.text.starts_with('"') && width_ > 1 &&
                !std::ranges::all_of(places, is_in_place);
}

/// The surest name of each role. A name that --columns gives comes before all others.
void Table::match_names(const Cells& names, std::vector<Column>& columns, std::string* doubt) const {
    columns.assign(roles_.size(), std::nullopt);
    for (const bool by_choice : {true, false}) {
        for (std::size_t role = 0; role < roles_.size(); ++role) {
            const std::string_view choice = chosen(roles_[role]);
            const Role wanted =
                by_choice ? Role{"", to_integer(choice) ? "" : plain_name(choice)} : roles_[role];
            std::vector<std::pair<int, std::size_t>> found;
            for (std::size_t column = 0; column < names.size() && !columns[role] && choice != "none";
                 ++column) {
                const auto order = wanted.match(names[column]);
                if (order && std::ranges::count(columns, column) == 0) {
                    found.emplace_back(names[column] == choice ? -1 : *order, column);
                }
            }
            std::ranges::sort(found);
            columns[role] = found.empty() ? columns[role] : found[0].second;
            if (doubt != nullptr && found.size() > 1 && found[0].first == found[1].first &&
                !to_integer(choice)) {
                *doubt = fmt::format("two columns could be the {}", roles_[role].key);
            }
        }
    }
}
} // namespace topomgr
