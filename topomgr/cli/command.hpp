#pragma once
#include "topomgr/cli/arguments.hpp"
#include "topomgr/job.hpp"

#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace topomgr::cli {
/// The words on the command line do not go together; exit status 2.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// What every command is given.
struct Context {
    JobOptions job;
    bool json = false;
};

class Command {
public:
    virtual ~Command() = default;
    /// Binds the command's own options to its members.
    virtual void declare(Arguments& /*arguments*/) {}
    /// Returns the exit status.
    virtual int run(const Context& context) = 0;
};

struct CommandEntry {
    /// Its place in the help text.
    int order;
    std::string_view name;
    std::string_view summary;
    std::unique_ptr<Command> command;
};

inline std::vector<CommandEntry>& commands() {
    static std::vector<CommandEntry> entries;
    return entries;
}

/// Each file under commands/ calls this once, to initialise a constant.
template <class Concrete>
bool register_command(int order, std::string_view name, std::string_view summary) {
    commands().push_back({order, name, summary, std::make_unique<Concrete>()});
    return true;
}
} // namespace topomgr::cli
