#include "topomgr/cli/command.hpp"
#include "topomgr/cli/manual/parts.hpp"

#include <fmt/format.h>

#include <array>

namespace topomgr::cli {
namespace {
/// What an option's value can be completed from, besides its choices.
enum Source { nothing, files, folders, programs };

Source source_of(const Argument& option) {
    const auto is_named = [&](const char* word) { return option.value_name.find(word) != std::string::npos; };
    if (is_named("FILE") || is_named("PATH") || is_named("LAYOUT") || is_named("SETTINGS")) {
        return files;
    }
    return is_named("FOLDER") ? folders : is_named("PROGRAM") ? programs : nothing;
}

std::vector<Argument> options_of(const Invocation& invocation) {
    std::vector<Argument> options = invocation.arguments.all();
    std::erase_if(options, [](const Argument& argument) { return argument.is_positional(); });
    Argument& help = options.emplace_back();
    help.name = "--help";
    help.help = "Print this help";
    return options;
}

std::vector<std::string> names_of(const Argument& option) {
    return option.short_name.empty() ? std::vector{option.name} : std::vector{option.short_name, option.name};
}

/// Alike in all three shells.
std::string in_quotes(std::string_view text) {
    return fmt::format("'{}'", replace_all(std::string(text), "'", "'\\''"));
}

std::string zsh_option(const Argument& option, const std::string& name) {
    constexpr std::array actions{" ", "_files", "_files -/", "_command_names -e"};
    std::string spec = fmt::format("{}{}{}[{}]", option.repeats ? "*" : "", name,
                                   option.value_name.empty() ? ""
                                   : name.starts_with("--")  ? "="
                                                             : "+",
                                   replace_all(replace_all(option.help, "[", "\\["), "]", "\\]"));
    if (!option.value_name.empty()) {
        spec += fmt::format(":{}:{}", replace_all(option.value_name, ":", "\\:"),
                            option.choices.empty() ? actions.at(source_of(option))
                                                   : fmt::format("({})", fmt::join(option.choices, " ")));
    }
    return in_quotes(spec);
}

std::string fish_option(const Argument& option) {
    constexpr std::array values{" -x", " -rF", " -xa '(__fish_complete_directories)'",
                                " -xa '(__fish_complete_command)'"};
    std::string text = fmt::format("-l {} -d {}", option.name.substr(2), in_quotes(option.help));
    if (!option.short_name.empty()) {
        text += fmt::format(" -s {}", option.short_name.substr(1));
    }
    if (!option.value_name.empty()) {
        text += option.choices.empty() ? values.at(source_of(option))
                                       : fmt::format(" -xa '{}'", fmt::join(option.choices, " "));
    }
    return text;
}
} // namespace

std::string bash_commands() {
    constexpr std::array sources{"nothing", "files", "folders", "programs"};
    std::string text;
    std::vector<std::string_view> command_names;
    for (const CommandEntry& entry : commands()) {
        command_names.push_back(entry.name);
        std::vector<std::string> flags;
        text += fmt::format("    {})\n        case $option in\n", entry.name);
        for (const Argument& option : options_of(Invocation(entry))) {
            flags.push_back(option.name);
            if (!option.value_name.empty()) {
                text +=
                    fmt::format("        {}) source={} choices='{}' ;;\n", fmt::join(names_of(option), "|"),
                                sources.at(source_of(option)), fmt::join(option.choices, " "));
            }
        }
        text += fmt::format("        *) choices='{}' ;;\n        esac ;;\n", fmt::join(flags, " "));
    }
    return text +
           fmt::format("    '' | help) choices='{} --help --version' ;;\n", fmt::join(command_names, " "));
}

std::string zsh_commands() {
    std::string list = "summaries=(\n";
    std::string cases = "case $words[2] in\n";
    for (const CommandEntry& entry : commands()) {
        list += fmt::format("    {}\n", in_quotes(fmt::format("{}:{}", entry.name, entry.summary)));
        cases += fmt::format("{}) specs=(\n", entry.name);
        for (const Argument& option : options_of(Invocation(entry))) {
            for (const std::string& name : names_of(option)) {
                cases += fmt::format("    {}\n", zsh_option(option, name));
            }
        }
        cases += ") ;;\n";
    }
    return list + ")\n" + cases + "esac\n";
}

std::string fish_commands() {
    std::string text;
    for (const CommandEntry& entry : commands()) {
        text += fmt::format("complete -c topomgr -n __fish_use_subcommand -a {} -d {}\n", entry.name,
                            in_quotes(entry.summary));
        for (const Argument& option : options_of(Invocation(entry))) {
            text += fmt::format("complete -c topomgr -n '__topomgr_takes_options {}' {}\n", entry.name,
                                fish_option(option));
        }
    }
    return text;
}
} // namespace topomgr::cli
