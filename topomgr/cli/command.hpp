#pragma once
#include "topomgr/cli/arguments.hpp"
#include "topomgr/job/engine.hpp"

#include <memory>
#include <string_view>
#include <vector>

namespace topomgr::cli {
class Command {
public:
    virtual ~Command() = default;
    /// Binds the command's own options to its members.
    virtual void declare(Arguments& /*arguments*/) {}
    /// Returns the exit status.
    virtual int run(const Settings& settings) = 0;
};

/// What the help and the man page say of a command.
struct CommandText {
    /// Its place in the list of commands.
    int order;
    std::string_view name;
    std::string_view summary;
    std::string_view details;
    std::string_view example;
};

struct CommandEntry : CommandText {
    std::unique_ptr<Command> (*make)();
};

/// In order.
const std::vector<CommandEntry>& commands();
void add_command(const CommandEntry& entry);

/// Each file under commands/ calls this once, to initialise a constant.
template <class Concrete>
bool register_command(const CommandText& text) {
    add_command({text, []() -> std::unique_ptr<Command> { return std::make_unique<Concrete>(); }});
    return true;
}

/// A command, and all of its arguments: its own, then the job's.
struct Invocation {
    explicit Invocation(const CommandEntry& entry);
    Invocation(const Invocation&) = delete;
    Invocation& operator=(const Invocation&) = delete;

    const CommandText& text;
    std::unique_ptr<Command> command;
    /// From the variables, until the arguments change it.
    Settings settings = settings_from();
    Arguments arguments{settings};
};

inline void declare_json(Arguments& arguments, bool& value) {
    arguments.flag("--json", "Print the result as JSON", value);
}
} // namespace topomgr::cli
