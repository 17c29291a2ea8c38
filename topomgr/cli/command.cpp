#include "topomgr/cli/command.hpp"

#include <cctype>
#include <sstream>

namespace topomgr::cli {
namespace {
std::vector<CommandEntry>& registry() {
    static std::vector<CommandEntry> entries;
    return entries;
}

/// The words of a value's name such as "even|nearest". Those in capitals only stand for a value.
std::vector<std::string> literal_words(std::string_view value_name) {
    std::vector<std::string> words;
    std::istringstream text{std::string(value_name)};
    for (std::string word; std::getline(text, word, '|');) {
        if (std::islower(static_cast<unsigned char>(word[0])) != 0) {
            words.push_back(word);
        }
    }
    return words;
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
    arguments.begin_group(job_group);
    for (const Option<JobOptions>& option : job_option_table()) {
        const auto store = [this, &option](const std::string& word) {
            // An empty value cancels a variable, but an empty list of hosts would stand for every node.
            const bool lists_hosts = option.name == "hosts" || option.name == "allocation";
            job.set(option.name, option.value_name.empty() ? "1" : lists_hosts ? not_empty(word) : word);
        };
        arguments
            .add(std::string("--").append(option.name), std::string(option.value_name),
                 std::string(option.help), store)
            .choices = literal_words(option.value_name);
    }
}
} // namespace topomgr::cli
