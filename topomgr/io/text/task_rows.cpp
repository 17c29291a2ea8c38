#include "topomgr/io/text/task_rows.hpp"

#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <numeric>

namespace topomgr {
std::vector<Role> with_task_roles(std::vector<Role> roles) {
    roles.push_back({"task", "new task rank", "mpi world global rank"});
    roles.push_back({"id", "taskid rankid id process proc pe vertex"});
    return roles;
}

std::vector<std::int32_t> task_of_each_row(Table& table, bool by_labels) {
    std::vector<std::int32_t> in_order(table.count_rows(limits::ranks));
    std::iota(in_order.begin(), in_order.end(), 0);
    const Table::Column named = table.column("task");
    std::vector<Table::Column> candidates{named, by_labels ? table.column("id") : std::nullopt};
    for (std::size_t index = table.index_columns(); index > 0 && by_labels; --index) {
        candidates.emplace_back(index - 1);
    }
    std::erase(candidates, std::nullopt);
    for (const Table::Column column : candidates) {
        bool has_zero = false;
        for (Table rows = table; rows.has_row() && !has_zero; rows.next_row()) {
            has_zero = number_in(rows.cell(*column)) == 0;
        }
        const int base = has_zero ? 0 : 1;
        std::vector<std::int32_t> tasks;
        std::vector<bool> seen(in_order.size(), false);
        for (Table rows = table; rows.has_row(); rows.next_row()) {
            const std::string_view cell = rows.cell(*column);
            const std::int64_t last = base + std::ssize(seen) - 1;
            const std::int64_t task =
                named ? rows.whole_number(cell, "a task", base, last) : to_whole_number(cell).value_or(-1);
            if (named && seen[task - base]) {
                rows.lines().fail("task {} has a row already", task);
            }
            if (task < base || task > last || seen[task - base]) {
                break;
            }
            seen[tasks.emplace_back(task - base)] = true;
        }
        if (tasks.size() == in_order.size()) {
            if (named ? base == 1 : tasks != in_order) {
                table.note(fmt::format("column {} numbers the tasks from {}", table.name_of(*column), base));
            }
            return tasks;
        }
    }
    return in_order;
}
} // namespace topomgr
