#include "topomgr/cli/held_signals.hpp"

#include <sys/wait.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

namespace topomgr::cli {
namespace {
constexpr std::array held{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGUSR1, SIGUSR2};

// A signal reaches any thread that does not block it, such as the mapper's workers, so a handler takes them.
std::atomic<pid_t> relay_target = 0;
std::atomic<int> waiting_signal = 0;

void pass_on_waiting_signal() {
    if (const pid_t child = relay_target; child > 0) {
        if (const int signal = waiting_signal.exchange(0); signal != 0) {
            kill(child, signal);
        }
    }
}

void hold(int signal, siginfo_t* origin, void* /*context*/) {
    const int saved = errno;
    // The terminal has already sent its interrupts to the child, and a second one makes launchers abort.
    const bool child_has_it = relay_target > 0 && origin->si_code == SI_KERNEL && signal != SIGHUP;
    if (!child_has_it) {
        waiting_signal = signal;
        pass_on_waiting_signal();
    }
    errno = saved;
}
} // namespace

HeldSignals::HeldSignals() {
    struct sigaction action {};
    action.sa_sigaction = hold;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int signal : held) {
        if (struct sigaction before{};
            sigaction(signal, nullptr, &before) == 0 && before.sa_handler == SIG_DFL) {
            sigaction(signal, &action, nullptr);
            caught_.push_back(signal);
        }
    }
}

HeldSignals::~HeldSignals() {
    for (const int signal : caught_) {
        std::signal(signal, SIG_DFL);
    }
    if (const int signal = waiting_signal.exchange(0); signal != 0) {
        std::raise(signal);
    }
}

int HeldSignals::relay_until_exit(pid_t child) {
    relay_target = child;
    pass_on_waiting_signal();
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    relay_target = 0;
    return status;
}
} // namespace topomgr::cli
