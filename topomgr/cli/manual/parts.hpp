#pragma once
#include <string>
#include <string_view>

// The parts of the templates that depend on the commands.
namespace topomgr::cli {
std::string man_commands();
/// The groups of options that several commands share.
std::string man_shared_options();
std::string man_job_variables();

std::string bash_commands();
std::string zsh_commands();
std::string fish_commands();

std::string replace_all(std::string text, std::string_view old, std::string_view replacement);
} // namespace topomgr::cli
