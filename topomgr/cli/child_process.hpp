#pragma once
#include <string>
#include <vector>

namespace topomgr::cli {
/// While one exists, the signals that ask a job to stop or to save its state wait for run(), so that none
/// ends this process before it has cleaned up.
class SignalRelay {
public:
    SignalRelay();
    SignalRelay(const SignalRelay&) = delete;
    SignalRelay& operator=(const SignalRelay&) = delete;
    ~SignalRelay();

    /// Runs a command to its end, passing those signals on to it. Returns its wait status.
    int run(std::vector<std::string> command);

private:
    std::vector<int> caught_;
};

/// The exit status of a command with that wait status. If a signal ended it, the same one ends this process.
int exit_like(int wait_status);

/// What a command prints on standard output and standard error.
std::string output_of(std::vector<std::string> command);
} // namespace topomgr::cli
