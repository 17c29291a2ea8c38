#include "topomgr/io/text/table.hpp"

#include "topomgr/io/text/leading_digits.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace topomgr {
namespace {
/// "1,234" or "1.234", with this mark.
bool may_group_thousands(std::string_view cell, char mark) {
    return cell.size() > 4 && cell.size() < 8 && cell[cell.size() - 4] == mark && cell.front() != '0' &&
           to_integer(cell.substr(cell.size() - 3));
}

/// The usual row: only digits, and one delimiter between two cells. A file's padding makes reading ahead
/// safe.
bool split_plain_row(std::string_view line, char delimiter, Cells& cells) {
    cells.clear();
    for (const char* at = line.begin();; ++at) {
        const int length = leading_digits(at).length;
        cells.emplace_back(at, length);
        at += length;
        if (length == 0 || *at != delimiter) {
            return length > 0 && at == line.end();
        }
    }
}
} // namespace

Table::Table(const TextFile& file, TableOptions options, std::vector<Role> roles)
    : file_(&file), options_(std::move(options)), roles_(std::move(roles)), heading_(file), lines_(file) {
    find_header();
    if (header_.empty() && has_row() && options_["header"] != "no" &&
        (first_row_is_header() || options_["header"] == "yes")) {
        starts_with_numbers_ = false;
        heading_ = lines_;
        header_ = cells_;
        next_row();
    }
    apply_choices();
    // Sorting may have brought the totals to the top.
    if (!header_.empty()) {
        clear_unless_data();
    }
    if (!header_.empty() && !has_row()) {
        next_row();
    }
}

/// A data frame heads columns that have no names with 0, 1, 2, ..., which may just as well be data.
bool Table::first_row_is_header() {
    const bool has_corner = is_index_name(cells_[0]) && cells_.size() > 1;
    const auto names = std::span(cells_).subspan(has_corner ? 1 : 0);
    if (names[0] != "0" || (names.size() > 1 && !count_up(names))) {
        return false;
    }
    // Most lists of pairs start with "0 1", and most columns with 0.
    starts_with_numbers_ = names.size() > (delimiter_ == ' ' ? 2 : 1);
    Table below = *this;
    below.next_row();
    return has_corner || std::ranges::any_of(roles_, [&](const Role& role) { return chosen(role) == "0"; }) ||
           (names.size() > 1 && std::ranges::any_of(below.cells_, [](auto cell) {
                return !cell.empty() && std::isalpha(static_cast<unsigned char>(cell[0])) != 0 &&
                       has_digit(cell);
            }));
}

void Table::apply_choices() {
    const auto is_picked = [&](const Role& role) {
        return role.need == Role::Need::optional || !chosen(role).empty();
    };
    if (std::ranges::all_of(roles_, is_picked) || options_["header"] == "no") {
        doubt_.clear();
    }
    match_names(header_, columns_, &doubt_);
    const bool numbers_are_names = std::ranges::all_of(roles_, [&](const Role& role) {
        return !to_integer(chosen(role)) || std::ranges::count(header_, chosen(role)) > 0;
    });
    for (std::size_t role = 0; role < roles_.size(); ++role) {
        const std::string_view choice = chosen(roles_[role]);
        const std::string key = options_.spelling(roles_[role].key);
        bool is_found = columns_[role] && plain_name(header_[*columns_[role]]) == plain_name(choice);
        if (const auto number = to_integer(choice)) {
            const std::size_t column = numbers_are_names
                                           ? std::ranges::find(header_, choice) - header_.begin()
                                           : std::size_t(*number) - 1 - margin_;
            const auto holder = std::ranges::find(columns_, column);
            const bool is_taken = holder != columns_.end() && holder < columns_.begin() + role &&
                                  !chosen(roles_[holder - columns_.begin()]).empty();
            std::replace(columns_.begin(), columns_.end(), Column(column), Column());
            is_found = column < width_ && !is_taken;
            columns_[role] = is_found ? Column(column) : std::nullopt;
        }
        // A bare key may be meant for another table.
        const bool is_for_another = key != roles_[role].key && !options_.choices.contains(key);
        const bool is_waived = choice == "none" && roles_[role].need == Role::Need::optional;
        if (!choice.empty() && !is_waived && !is_found && !is_for_another) {
            doubt_ = fmt::format(
                "there is no column {} for the {}; each column has one key, and they count from 1",
                quoted(choice), roles_[role].key);
        }
    }
}

void Table::split_row() {
    if (split_plain_row(lines_.line(), delimiter_, cells_)) {
        cell_count_ = cells_.size();
        return;
    }
    cell_count_ = split_cells(lines_.line(), delimiter_, cells_);
    if (delimiter_ == '\t' && (cell_count_ == 1 || cells_.size() > std::max(width_, width_ + margin_))) {
        cell_count_ = split_cells(lines_.line(), ' ', cells_);
    }
    for (std::size_t column = 0; column < margin_ && has_row() && cells_[0].empty();
         ++column, --cell_count_) {
        cells_.erase(cells_.begin());
    }
}

void Table::next_row() {
    cells_.clear();
    while (cells_.empty() && lines_.next()) {
        split_row();
        clear_unless_data();
    }
}

void Table::clear_unless_data() {
    const std::string_view key = cell(columns_.empty() ? 0 : columns_[0].value_or(0));
    const auto is_text = [](std::string_view cell) { return cell.empty() || cell[0] < '0' || cell[0] > '9'; };
    if (!has_row() || (!is_text(cells_[0]) && !is_text(key))) {
        return;
    }
    // Slurm has partitions named "all".
    const bool is_label = key.empty() || index_columns() > 0 || std::ranges::count(columns_, 0U) > 0 ||
                          lower_case(cells_[0]) != "all";
    if (width_ > 1 && (is_total(key) || (is_total(cells_[0]) && is_label))) {
        totals_line_ = lines_.number();
        cells_.clear();
    } else if (cells_ == header_ || lines_.line().find_first_not_of("-=`|+: \t") == std::string_view::npos) {
        cells_.clear();
    }
}

std::size_t Table::count_rows(std::size_t most) const {
    std::size_t rows = 0;
    for (Table ahead = *this; ahead.has_row() && rows < most; ahead.next_row()) {
        ++rows;
    }
    return rows;
}

bool Table::numbers_rows(std::size_t column) const {
    Table ahead = *this;
    std::int64_t number = cell(column) == "1" ? 1 : 0;
    for (; ahead.has_row() && to_integer(ahead.cell(column)) == number; ++number) {
        ahead.next_row();
    }
    return !ahead.has_row() && count_rows(2) == 2;
}

std::size_t Table::index_columns() const {
    return std::ranges::find_if_not(header_, is_index_name) - header_.begin();
}

Table::Column Table::column(std::string_view key) const {
    return columns_.at(std::ranges::find(roles_, key, &Role::key) - roles_.begin());
}

std::vector<std::size_t> Table::spare_columns() const {
    std::vector<std::size_t> spare;
    for (std::size_t column = index_columns(); column < width_; ++column) {
        if (std::ranges::count(columns_, column) == 0) {
            spare.push_back(column);
        }
    }
    return spare;
}

void Table::require_no_doubt() const {
    const std::string key = options_.spelling("header");
    if (!is_among(options_["header"], "yes no ")) {
        fail("--columns: expected {0}=yes or {0}=no", key);
    }
    if (starts_with_numbers_) {
        refuse("these numbers could be a header or data", fmt::format("{0}=yes or {0}=no", key));
    }
    if (!doubt_.empty()) {
        refuse(doubt_);
    }
}

void Table::settle() {
    require_no_doubt();
    std::vector<std::size_t> spare = spare_columns();
    Cells spare_names;
    for (const std::size_t column : spare) {
        spare_names.push_back(header_.empty() ? "" : header_[column]);
    }
    const bool is_picked = std::ranges::any_of(
        roles_, [&](const Role& role) { return role.place >= 0 && to_integer(chosen(role)); });
    const bool by_place = header_.empty() || width_ == index_columns() + 1 || count_up(spare_names);
    const bool is_nameless = header_.empty() || spare.size() + index_columns() == width_;
    std::vector<std::size_t> open;
    bool lacks_name = false;
    for (std::size_t role = 0; role < roles_.size(); ++role) {
        const Role& each = roles_[role];
        const bool is_placed = by_place && is_nameless && open.size() < spare.size() && each.place >= 0 &&
                               (!is_picked || spare[open.size()] == std::size_t(each.place));
        if (!columns_[role] && (each.need != Role::Need::optional || (is_placed && chosen(each) != "none"))) {
            lacks_name |= !by_place && (is_loose_ || each.need == Role::Need::own_name);
            open.push_back(role);
        }
    }
    std::ranges::stable_sort(open, {}, [&](std::size_t role) { return roles_[role].place; });
    // A data frame's index may be the column that the others are about.
    if (open.size() == spare.size() + 1 && index_columns() > 0 && roles_[open[0]].place == 0) {
        spare.insert(spare.begin(), index_columns() - 1);
    }
    if (!open.empty() && (lacks_name || open.size() != spare.size())) {
        refuse(fmt::format("nothing says which of the {} is the {}", counted(width_, "column"),
                           roles_[open[0]].key));
    }
    for (std::size_t at = 0; at < open.size(); ++at) {
        columns_[open[at]] = spare[at];
    }

    std::vector<std::string> taken, left;
    bool is_plain = true;
    for (std::size_t column = 0; column < width_; ++column) {
        const std::size_t role = std::ranges::find(columns_, column) - columns_.begin();
        if (role == roles_.size()) {
            left.push_back(name_of(column));
        } else {
            taken.push_back(fmt::format("{}={}", roles_[role].key, name_of(column)));
            is_plain &= header_.empty() || !chosen(roles_[role]).empty() ||
                        plain_name(header_[column]) == roles_[role].key;
        }
    }
    if (!is_plain || !left.empty()) {
        note(fmt::format("read the columns {}{}{}", fmt::join(taken, ","), left.empty() ? "" : ", and not ",
                         fmt::join(left, ",")));
    }
}

std::string Table::name_of(std::size_t column) const {
    const std::string name = header_.empty() ? "" : lower_case(header_[column]);
    const bool is_word =
        name.size() < 40 && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-") == name.npos;
    return !name.empty() && is_word && std::ranges::count(header_, header_[column]) == 1 && name != "none"
               ? std::string(header_[column])
               : std::to_string(column + margin_ + 1);
}

void Table::refuse(std::string_view cause, std::string columns) const {
    if (columns.empty()) {
        std::vector<std::size_t> spare = spare_columns();
        const auto needed =
            std::ranges::count_if(roles_, [](const Role& role) { return role.need != Role::Need::optional; });
        if (std::ssize(spare) > needed && spare[0] == 0 && numbers_rows(0)) {
            spare.erase(spare.begin());
        }
        std::ranges::reverse(spare);
        for (std::size_t role = 0; role < roles_.size(); ++role) {
            Column column = columns_[role];
            if (!column && roles_[role].place >= 0 && !spare.empty()) {
                column = spare.back();
                spare.pop_back();
            }
            if (column || roles_[role].need != Role::Need::optional) {
                columns +=
                    fmt::format("{}{}={}", columns.empty() ? "" : ",", options_.spelling(roles_[role].key),
                                column ? name_of(*column) : "COLUMN");
            }
        }
    }
    heading_.fail("{}: {}; say what is meant, as with --columns {}", quoted(heading_.line()), cause, columns);
}

void Table::require_like_others(bool has_numbered_index) const {
    if (has_numbered_index && !has_digit(cells_[0])) {
        lines_.fail(
            "the rows above are numbered, but this one is labelled {}; if it holds sums, label it 'Total'",
            quoted(cells_[0]));
    }
    if (cells_.size() > width_ || (cells_.size() < width_ && (header_.empty() || delimiter_ == ' '))) {
        lines_.fail("expected {} as in the {}, found {}", counted(width_, "column"),
                    header_.empty() ? "first row" : "header", cells_.size());
    }
}

std::int64_t Table::whole_number(std::string_view cell, const char* what, std::int64_t low,
                                 std::int64_t high) const {
    // The file's padding makes reading ahead safe.
    if (const auto [value, length] = cell.empty() ? Digits{0, -1} : leading_digits(cell.data());
        length == std::ssize(cell) && value >= low && value <= high) {
        return value;
    }
    if (may_group_thousands(cell, ',') || (delimiter_ == ';' && may_group_thousands(cell, '.'))) {
        lines_.fail("the mark in {} may be for decimals or thousands; write {} in digits only", quoted(cell),
                    what);
    }
    std::string text(cell);
    std::ranges::replace(text, ',', '.');
    return lines_.whole_number(to_whole_number(text) ? text : cell, what, low, high);
}

double Table::real_number(std::string_view cell, const char* what) const {
    const auto value = number_in(cell);
    if (!value || (delimiter_ != ';' && may_group_thousands(cell, ','))) {
        lines_.fail("expected {} such as -1.5, found {}", what, quoted(cell));
    }
    return *value;
}

void Table::report() const {
    std::vector<std::string> notes = notes_;
    if (totals_line_ > 0) {
        notes.push_back(fmt::format("left out the totals on line {}", totals_line_));
    }
    if (options_.on_inference && !notes.empty()) {
        options_.on_inference(fmt::format("{}: {}", file_->name(), fmt::join(notes, "; ")));
    }
}
} // namespace topomgr
