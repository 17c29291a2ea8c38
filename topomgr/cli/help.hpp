#pragma once
#include "topomgr/cli/command.hpp"

namespace topomgr::cli {
/// What follows the command's name: "[OPTION]... A B".
std::string usage_of(const Arguments& arguments);
/// The headings of the arguments: the command's own first, and the job's last.
std::vector<std::string> groups_of(const Arguments& arguments);

void print_overview();
void print_help(const Invocation& invocation);
} // namespace topomgr::cli
