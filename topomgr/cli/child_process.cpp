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
/// With `output` as its standard output and error, unless that is negative.
pid_t spawn(std::vector<std::string> command, int output = -1) {
    std::vector<char*> words;
    for (std::string& word : command) {
        words.push_back(word.data());
    }
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output >= 0) {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    }
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), "cannot run '" + command[0] + "'");
    }
    return child;
}

/// A signal reaches any thread that does not block it, such as the mapper's workers, so a handler relays
/// them.
volatile sig_atomic_t relay_target = 0;
volatile sig_atomic_t early_signal = 0;

void relay(int signal, siginfo_t* origin, void* /*context*/) {
    const int saved = errno;
    // The terminal has already sent its interrupts to the child, and a second one makes launchers abort.
    const bool is_from_terminal = origin->si_code == SI_KERNEL && signal != SIGHUP;
    if (relay_target == 0) {
        early_signal = signal;
    } else if (relay_target > 0 && !is_from_terminal) {
        kill(relay_target, signal);
    }
    errno = saved;
}

constexpr std::array relayed{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
} // namespace

SignalRelay::SignalRelay() {
    struct sigaction action {};
    action.sa_sigaction = relay;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int signal : relayed) {
        if (struct sigaction before{};
            sigaction(signal, nullptr, &before) == 0 && before.sa_handler != SIG_IGN) {
            sigaction(signal, &action, nullptr);
            caught_.push_back(signal);
        }
    }
    std::signal(SIGCHLD, SIG_DFL); // if it were ignored, the child's status would be lost
}

SignalRelay::~SignalRelay() {
    for (const int signal : caught_) {
        std::signal(signal, SIG_DFL);
    }
}

int SignalRelay::run(std::vector<std::string> command) {
    const pid_t child = spawn(std::move(command));
    relay_target = child;
    if (early_signal != 0) {
        kill(child, early_signal);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    relay_target = -1;
    return status;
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

std::string output_of(std::vector<std::string> command) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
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
} // namespace topomgr::cli
