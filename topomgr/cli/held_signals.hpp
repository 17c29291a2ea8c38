#pragma once
#include <sys/types.h>

#include <vector>

namespace topomgr::cli {
/// While one exists, no signal that asks a job to stop or to save its state ends this process, so that it can
/// clean up. A signal that was not passed on takes effect afterwards. Only one may exist at a time.
class HeldSignals {
public:
    HeldSignals();
    HeldSignals(const HeldSignals&) = delete;
    HeldSignals& operator=(const HeldSignals&) = delete;
    ~HeldSignals();

    /// Passes them on to a child, any that has come already included, until it ends. Returns its wait status.
    int relay_until_exit(pid_t child);

private:
    std::vector<int> caught_;
};
} // namespace topomgr::cli
