#pragma once
#include "platforms/launch/launch.hpp"
#include "topomgr/cli/arguments.hpp"

#include <string>

namespace topomgr::cli {
/// What `run --record` adds to a launch. Without that option, it does nothing.
class RecordRequest {
public:
    void declare(Arguments& arguments);
    /// Throws what would keep the ranks from recording.
    void add_to(LaunchOptions& options) const;
    /// Once the program has ended: says what was recorded, or why nothing was. Never throws for that, so that
    /// the program's exit status stands.
    void tell_outcome(const Settings& settings) const;

private:
    std::string folder_;
    std::string window_;
};
} // namespace topomgr::cli
