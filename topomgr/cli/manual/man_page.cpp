#include "topomgr/cli/help.hpp"
#include "topomgr/cli/manual/parts.hpp"

#include <fmt/format.h>

#include <map>
#include <sstream>

namespace topomgr::cli {
namespace {
/// Text that is shown as it is, so that flags and examples can be copied.
std::string roff(std::string_view text) {
    std::string result(text);
    for (const auto& [old, replacement] :
         {std::pair{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"^", "\\(ha"}}) {
        result = replace_all(std::move(result), old, replacement);
    }
    return result.starts_with('.') ? "\\&" + result : result;
}

/// In the short source lines that roff's conventions ask for.
std::string paragraph(std::string_view text) {
    constexpr std::size_t longest = 78;
    std::string lines;
    std::size_t length = 0;
    std::istringstream words{std::string(text)};
    for (std::string word; words >> word;) {
        word = roff(word);
        if (length > 0) {
            const bool fits = length + 1 + word.size() <= longest;
            lines += fits ? ' ' : '\n';
            length = fits ? length + 1 : 0;
        }
        lines += word;
        length += word.size();
    }
    return lines + '\n';
}

std::string entries(const Arguments& arguments, const std::string& group) {
    std::string text;
    for (const Argument& argument : arguments.all()) {
        if (argument.group == group) {
            // A long list of choices may be broken after any comma.
            const std::string value = replace_all(roff(argument.value_name), ",", ",\\:");
            text += fmt::format(".TP\n\\fB{}\\fR{}\n{}", roff(argument.names()),
                                argument.shows_value() ? fmt::format(" \\fI{}\\fR", value) : "",
                                paragraph(argument.help));
        }
    }
    return text;
}
} // namespace

std::string man_commands() {
    std::string text;
    for (const CommandEntry& entry : commands()) {
        const Invocation invocation(entry);
        const std::vector<std::string> groups = groups_of(invocation.arguments);
        text += fmt::format(".SS topomgr {} {}\n", entry.name, roff(usage_of(invocation.arguments)));
        text += paragraph(fmt::format("{}. {}", entry.summary, entry.details));
        text += paragraph(fmt::format("See also: {}.", fmt::join(std::span(groups).subspan(1), ", ")));
        text += fmt::format(".PP\n.RS\n.EX\n{}\n.EE\n.RE\n",
                            replace_all(roff(entry.example), " \\-\\-", " \\e\n    \\-\\-"));
        text += entries(invocation.arguments, Arguments::own_group);
    }
    return text;
}

std::string man_shared_options() {
    std::map<std::string, std::string> entries_of;
    for (const CommandEntry& entry : commands()) {
        const Invocation invocation(entry);
        for (const std::string& group : groups_of(invocation.arguments)) {
            entries_of[group] = entries(invocation.arguments, group);
        }
    }
    entries_of.erase(Arguments::own_group);
    std::string text;
    for (const auto& [group, listed] : entries_of) {
        text += fmt::format(".SS {}\n{}", group, listed);
    }
    return text;
}

std::string man_job_variables() {
    std::vector<std::string> names;
    for (const Option& option : option_table()) {
        if (option.describes_job()) {
            names.push_back(option.variable());
        }
    }
    return paragraph(fmt::format("{}.", fmt::join(names, ", ")));
}
} // namespace topomgr::cli
