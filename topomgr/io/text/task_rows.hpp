#pragma once
#include "topomgr/io/text/table.hpp"

namespace topomgr {
/// These roles, and those that task_of_each_row() looks for.
std::vector<Role> with_task_roles(std::vector<Role> roles);

/// A column of tasks must hold each once, from 0 or 1. A data frame's index or an id may be any label, so it
/// counts only if it does the same, and if `by_labels`. Otherwise the rows are in task order.
std::vector<std::int32_t> task_of_each_row(Table& table, bool by_labels = true);
} // namespace topomgr
