#pragma once
#include <sys/types.h>

#include <string>
#include <vector>

// Each looks for the command's first word on the PATH, and throws if it cannot be run.
namespace topomgr::cli {
/// Starts a command, with `output` as its standard output and error unless that is negative.
pid_t spawn(std::vector<std::string> command, int output = -1);
/// What a command prints on standard output and standard error.
std::string output_of(std::vector<std::string> command);
/// Turns this process into the command.
[[noreturn]] void become(std::vector<std::string> command);

/// The exit status of a command with that wait status. If a signal ended it, the same one ends this process.
int exit_like(int wait_status);
} // namespace topomgr::cli
