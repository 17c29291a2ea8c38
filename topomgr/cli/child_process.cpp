#include "topomgr/cli/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace topomgr::cli {
namespace {
std::vector<char*> argument_vector(std::vector<std::string>& command) {
    std::vector<char*> words;
    for (std::string& word : command) {
        words.push_back(word.data());
    }
    words.push_back(nullptr);
    return words;
}

[[noreturn]] void cannot_run(const std::string& program, int error) {
    throw std::system_error(error, std::generic_category(), "cannot run '" + program + "'");
}
} // namespace

pid_t spawn(std::vector<std::string> command, int output) {
    std::signal(SIGCHLD, SIG_DFL); // if it were ignored, the child's status would be lost
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output >= 0) {
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, command[0].c_str(), &actions, nullptr, argument_vector(command).data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        cannot_run(command[0], error);
    }
    return child;
}

std::string output_of(std::vector<std::string> command) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        cannot_run(command[0], errno);
    }
    const pid_t child = spawn(std::move(command), ends[1]);
    close(ends[1]);
    std::string text;
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(ends[0], buffer.data(), buffer.size())) > 0;) {
        text.append(buffer.data(), size);
    }
    close(ends[0]);
    waitpid(child, nullptr, 0);
    return text;
}

void become(std::vector<std::string> command) {
    const std::vector<char*> words = argument_vector(command);
    execvp(words[0], words.data());
    cannot_run(command[0], errno);
}

int exit_like(int wait_status) {
    if (!WIFSIGNALED(wait_status)) {
        return WEXITSTATUS(wait_status);
    }
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::raise(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}
} // namespace topomgr::cli
