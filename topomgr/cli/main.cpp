#include "topomgr/cli/destination.hpp"
#include "topomgr/cli/help.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/cli/parser.hpp"
#include "topomgr/error.hpp"

#include <csignal>
#include <filesystem>

namespace topomgr::cli {
namespace {
const CommandEntry& command_named(const std::string& name) {
    const auto entry = std::ranges::find(commands(), name, &CommandEntry::name);
    if (entry == commands().end()) {
        throw UsageError(
            fmt::format("expected a command as the first word, found '{}' (see topomgr --help)", name));
    }
    return *entry;
}

int run(std::span<const std::string> words) {
    if (words.empty()) {
        throw UsageError("name a command, such as info or map (see topomgr --help)");
    }
    if (words[0] == "--version") {
        print_line("topomgr " TOPOMGR_VERSION);
        return 0;
    }
    if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
        words.size() > 1 ? print_help(Invocation(command_named(words[1]))) : print_overview();
        return 0;
    }
    Invocation invocation(command_named(words[0]));
    invocation.settings.on_inference = [](const std::string& line) { print_note("topomgr: {}", line); };
    try {
        if (parse(invocation.arguments, words.subspan(1))) {
            return invocation.command->run(invocation.settings);
        }
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("{} (see topomgr {} --help)", error.what(), words[0]));
    } catch (const InputError& error) {
        const std::string& hosts = invocation.settings["hosts"];
        if (std::error_code absent; std::filesystem::is_regular_file(hosts, absent)) {
            throw InputError(
                fmt::format("{} (--hosts takes names; for the file, use --allocation)", error.what()));
        }
        throw;
    }
    print_help(invocation);
    return 0;
}
} // namespace
} // namespace topomgr::cli

int main(int argc, char** argv) {
    using namespace topomgr::cli;
    // Past the limit on file size, a write now fails. Unlike SIG_IGN, a handler is not left to other
    // programs.
    std::signal(SIGXFSZ, [](int) {});
    try {
        const int status = run(std::vector<std::string>(argv + 1, argv + argc));
        finish_output();
        return status;
    } catch (const topomgr::UsageError& error) {
        print_error(error);
        return 2;
    } catch (const std::exception& error) {
        print_error(error);
        return 1;
    }
}
