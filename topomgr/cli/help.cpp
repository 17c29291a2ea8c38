#include "topomgr/cli/help.hpp"

#include "topomgr/cli/output.hpp"

#include <sstream>

namespace topomgr::cli {
namespace {
constexpr std::size_t line_width = 100;

/// Prints `text` from column `indent`, beside the label if that fits.
void print_wrapped(std::string label, std::size_t indent, std::string_view text) {
    std::string line = std::move(label);
    const auto end_line = [&line] { print_line("{}", std::exchange(line, {})); };
    if (indent > 0 && line.size() + 2 > indent) {
        end_line();
    }
    std::istringstream words{std::string(text)};
    for (std::string word; words >> word;) {
        if (line.size() > indent && line.size() + 1 + word.size() > line_width) {
            end_line();
        }
        line.resize(line.size() > indent ? line.size() + 1 : indent, ' ');
        line += word;
    }
    end_line();
}
} // namespace

std::string usage_of(const Arguments& arguments) {
    std::string usage = "[OPTION]...";
    for (const Argument& argument : arguments.all()) {
        usage += argument.is_positional() ? " " + argument.name : "";
    }
    return usage + (arguments.program_words() != nullptr ? " -- PROGRAM [ARGUMENT]..." : "");
}

std::vector<std::string> groups_of(const Arguments& arguments) {
    std::vector<std::string> groups{Arguments::own_group};
    for (const Argument& argument : arguments.all()) {
        if (std::ranges::count(groups, argument.group) == 0) {
            groups.push_back(argument.group);
        }
    }
    return groups;
}

void print_overview() {
    print_verbatim("Usage: topomgr COMMAND [OPTION]...\n\n"
                   "Where is this rank, how far is it from that one, and where should each task go?\n\n"
                   "Commands:\n");
    for (const CommandEntry& entry : commands()) {
        print_wrapped(fmt::format("  {}", entry.name), 14, entry.summary);
    }
    print_verbatim("\nOptions:\n"
                   "  -h, --help  Print this help; after a command, list its options\n"
                   "  --version   Print the version\n\n"
                   "Try: topomgr map --machine torus:8x8x8 --ppn 4 --stencil 32x8x8 -o placement\n");
}

void print_help(const Invocation& invocation) {
    constexpr std::size_t indent = 28;
    const CommandText& text = invocation.text;
    print_verbatim(fmt::format("Usage: topomgr {} {}\n\n", text.name, usage_of(invocation.arguments)));
    print_wrapped("", 0, fmt::format("{}. {}", text.summary, text.details));
    print_verbatim(fmt::format("\nExample: {}\n", text.example));
    for (const std::string& group : groups_of(invocation.arguments)) {
        print_verbatim(fmt::format(
            "\n{}{}:\n", group,
            group == Arguments::job_group ? " (each is also a variable, such as TOPOMGR_MACHINE)" : ""));
        for (const Argument& argument : invocation.arguments.all()) {
            if (argument.group == group) {
                print_wrapped("  " + argument.names() +
                                  (argument.shows_value() ? " " + argument.value_name : ""),
                              indent, argument.help);
            }
        }
        if (group == Arguments::own_group) {
            print_wrapped("  -h, --help", indent, "Print this help");
        }
    }
}
} // namespace topomgr::cli
