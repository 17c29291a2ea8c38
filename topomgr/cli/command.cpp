#include "topomgr/cli/command.hpp"

#include <cctype>

namespace topomgr::cli {
namespace {
std::vector<CommandEntry>& registry() {
    static std::vector<CommandEntry> entries;
    return entries;
}
} // namespace

const std::vector<CommandEntry>& commands() {
    return registry();
}

void add_command(const CommandEntry& entry) {
    registry().insert(std::ranges::upper_bound(registry(), entry.order, {}, &CommandEntry::order), entry);
}

Invocation::Invocation(const CommandEntry& entry) : text(entry), command(entry.make()) {
    command->declare(arguments);
    for (const OptionGroup group : {OptionGroup::machine, OptionGroup::node, OptionGroup::job}) {
        arguments.group(group);
    }
}
} // namespace topomgr::cli
