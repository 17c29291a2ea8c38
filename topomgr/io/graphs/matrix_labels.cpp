#include "topomgr/io/graphs/matrix_labels.hpp"

#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace topomgr {
namespace {
/// The number that ends each label, if all have one after the same stem and no two are alike.
std::optional<std::set<std::int64_t>> numbers_of(const Cells& labels) {
    std::set<std::int64_t> numbers;
    for (const std::string_view label : labels) {
        const auto number = to_whole_number(to_real(label) ? label : label.substr(stem_of(label).size()));
        if (!number || *number < 0 || *number >= limits::ranks ||
            (!to_real(label) && stem_of(label) != stem_of(labels[0])) || !numbers.insert(*number).second) {
            return std::nullopt;
        }
    }
    return numbers.empty() ? std::nullopt : std::optional(numbers);
}

/// Whether the labels number all of some tasks, from 0 or 1 and in any order.
bool number_all(const Cells& labels) {
    const auto numbers = numbers_of(labels);
    return numbers && *numbers->begin() <= 1 &&
           *numbers->rbegin() - *numbers->begin() + 1 == std::ssize(labels);
}

/// The task of each label: by its number if it is one or if the labels number all tasks, and else in order.
std::vector<int> tasks_of(const Cells& labels, std::optional<int> base) {
    std::vector<int> tasks(labels.size());
    std::iota(tasks.begin(), tasks.end(), 0);
    if (const auto numbers = numbers_of(labels); number_all(labels) || (numbers && to_real(labels[0]))) {
        const std::int64_t first = base.value_or(number_all(labels) ? *numbers->begin() : 0);
        std::ranges::transform(labels, tasks.begin(),
                               [&](auto label) { return int(*numbers_of({label})->begin() - first); });
    }
    return tasks;
}

} // namespace

Matrix::Matrix(Table first_row) : table(std::move(first_row)), columns(table.header()) {
    if (columns.size() > 1 && !to_real(columns[0]) && to_real(columns[1])) {
        // A data frame's ",0,1,2" may head anything.
        const auto labels = std::span(columns).subspan(1);
        has_row_labels = has_corner =
            !is_index_name(columns[0]) || labels[0] != "0" || (labels.size() > 1 && !count_up(labels));
    } else if (table.options()["header"] != "no") {
        take_first_row_if_labels();
    }
    if (!columns.empty()) {
        pass_corner(table);
        has_column_of_totals = is_total(columns.back());
        columns.resize(columns.size() - (has_column_of_totals ? 1 : 0));
    }
    width = columns.empty() ? table.cells().size() : columns.size();
    height = table.count_rows(width + 1);
    // Two edges, "0 1 5" and "1 2 7", must not pass for two numbered rows.
    const bool may_be_numbered =
        width > 3 || (!columns.empty() && numbers_of({columns.begin() + 1, columns.end()}));
    has_row_labels |=
        (!columns.empty() && (is_index_name(columns[0]) || !to_real(table.cell(0)))) ||
        (height + 1 == width && (!to_real(table.cell(0)) || (may_be_numbered && number_all(row_labels()))));
    width -= has_row_labels && width > 0 ? 1 : 0;
    if (has_both_labels()) {
        corner = corner.empty() ? columns[0] : corner;
        columns.erase(columns.begin());
    }
}

/// Numbers are labels if a corner stands before them, or if they number the rows below.
void Matrix::take_first_row_if_labels() {
    Table below = table;
    below.next_row();
    pass_corner(below);
    const Cells top(table.cells().begin(), table.cells().end() - (is_total(table.cells().back()) ? 1 : 0));
    has_corner = !top.empty() && !to_real(top[0]) && to_real(below.cell(0)) &&
                 numbers_of({top.begin() + 1, top.end()});
    const bool lacks_corner = below.cells().size() == top.size() + 1;
    if (has_corner || ((lacks_corner || (columns.empty() && top.size() > 2)) && number_all(top) &&
                       below.count_rows(top.size() + 1) == top.size())) {
        columns = table.cells();
        columns.insert(columns.begin(), !has_corner && lacks_corner ? 1 : 0, "");
        has_row_labels = has_corner || lacks_corner;
        took_first_row = true;
        table = below;
    }
}

/// A pivot table may name its rows on a line of their own.
void Matrix::pass_corner(Table& rows) {
    if (rows.cells().size() == 1 && !has_digit(rows.cell(0)) &&
        std::ranges::count(columns, rows.cell(0)) == 0) {
        corner = rows.cell(0);
        rows.next_row();
    }
}

Cells Matrix::row_labels() const {
    Cells labels;
    for (Table rows = table; rows.has_row(); rows.next_row()) {
        labels.push_back(rows.cell(0));
    }
    return labels;
}

bool Matrix::has_numbered_columns() const {
    return numbers_of(columns).has_value();
}

bool Matrix::rows_are(std::string_view end) const {
    const std::vector<Role> roles = edge_list_roles();
    return std::ranges::find(roles, end, &Role::key)
        ->match(corner.substr(0, corner.find_first_of("/\\ ")))
        .has_value();
}

std::pair<std::vector<int>, std::vector<int>> Matrix::find_tasks() {
    const Cells rows = has_row_labels || height > width ? row_labels() : Cells(height);
    const std::optional<int> base = chosen_base(table);
    const auto require = [&](bool holds, const char* advice) {
        if (!holds) {
            table.lines().fail("a traffic matrix has a row for each column, but this has {} and {}; {}",
                               counted(rows.size(), "row"), counted(width, "column"), advice);
        }
    };
    require(std::ranges::none_of(columns, is_total), "totals must come last");
    if (!has_both_labels() ||
        (std::ranges::count(columns, rows[0]) == 0 && !numbers_of({rows[0], columns[0]}) &&
         !(to_real(rows[0]) && to_real(columns[0])))) {
        require(rows.size() == width,
                "is it cut short? For an edge list, give --columns source=A,target=B,bytes=C");
        // The axes have different kinds of label. One that has none is in the other's order.
        const Cells by_row = has_row_labels ? rows : columns.empty() ? Cells(width) : columns;
        const std::pair tasks{tasks_of(by_row, base), tasks_of(columns.empty() ? by_row : columns, base)};
        require(std::ranges::is_permutation(tasks.first, tasks.second), "their labels differ");
        return tasks;
    }
    // The columns' labels, and then those that only rows have. "1.0" and "1" are one.
    Cells all;
    std::map<std::string, int> place_of_label;
    const auto place_of = [&](std::string_view label) {
        const auto number = to_whole_number(label);
        const auto [found, is_new] =
            place_of_label.emplace(number ? std::to_string(*number) : label, all.size());
        all.insert(all.end(), is_new ? 1 : 0, label);
        return found->second;
    };
    std::vector<int> of_columns(width), of_rows(rows.size());
    std::ranges::transform(columns, of_columns.begin(), place_of);
    std::ranges::transform(rows, of_rows.begin(), place_of);
    require(std::set(of_rows.begin(), of_rows.end()).size() == rows.size() &&
                std::size_t(of_columns.back()) + 1 == width,
            "a label is repeated");
    if (rows.size() != all.size() || width != all.size()) {
        require(number_all(all) || (to_real(all[0]) && numbers_of(all)),
                "their labels differ, and are no ranks");
        require(rows_are("source") || rows_are("target") || (width > 2 && width < all.size()),
                "is it cut short? A pivot table needs 'source' in its corner");
    }
    if (!base && number_all(all) && *numbers_of(all)->begin() == 1) {
        table.note("the labels count from 1; if rank 0 is silent, give --columns base=0");
    }
    const std::vector<int> tasks = tasks_of(all, base);
    std::ranges::transform(of_rows, of_rows.begin(), [&](int place) { return tasks[place]; });
    return {of_rows, {tasks.begin(), tasks.begin() + width}};
}
} // namespace topomgr
