#include "topomgr/cli/arguments.hpp"

#include <fmt/format.h>

namespace topomgr::cli {
const std::string& not_empty(const std::string& word) {
    if (word.empty()) {
        throw UsageError("expected a value, found an empty word");
    }
    return word;
}

Argument& Arguments::add(const std::string& names, std::string value_name, std::string help,
                         std::function<void(const std::string&)> store) {
    const std::size_t comma = names.find(',');
    Argument& argument = all_.emplace_back();
    argument.name = comma == names.npos ? names : names.substr(comma + 1);
    argument.short_name = comma == names.npos ? "" : names.substr(0, comma);
    argument.value_name = std::move(value_name);
    argument.help = std::move(help);
    argument.group = own_group;
    argument.store = std::move(store);
    return argument;
}

void Arguments::flag(const std::string& names, std::string help, bool& value) {
    add(names, "", std::move(help), [&value](const std::string&) { value = true; });
}

void Arguments::text(const std::string& names, std::string value_name, std::string help, std::string& value) {
    add(names, std::move(value_name), std::move(help),
        [&value](const std::string& word) { value = not_empty(word); });
}

void Arguments::list(const std::string& names, std::string value_name, std::string help,
                     std::vector<std::string>& values) {
    const auto store = [&values](const std::string& word) { values.push_back(word); };
    add(names, std::move(value_name), std::move(help), store).repeats = true;
}

void Arguments::real(const std::string& names, std::string value_name, std::string help, double& value,
                     double high) {
    add(names, std::move(value_name), std::move(help),
        [&value, high](const std::string& word) { value = parse_real(word, high); });
}

void Arguments::choice(const std::string& names, const std::vector<std::string>& choices,
                       const std::string& help, std::string& value) {
    add_choice(names, choices, value, help, [&value, choices](std::size_t at) { value = choices[at]; });
}

void Arguments::group(OptionGroup group) {
    for (const Option& option : settings_->options()) {
        if (option.group != group) {
            continue;
        }
        const bool repeats = option.value.kind == Option::Kind::list;
        const auto store = [&settings = *settings_, &option, repeats](const std::string& word) {
            // An empty value cancels a variable, but an empty list of hosts would stand for every node.
            if (!option.is_flag() && (!option.describes_job() || option.lists_hosts())) {
                not_empty(word);
            }
            const std::string before =
                repeats && settings.has(option.name) ? settings[option.name] + "," : "";
            settings.set(option.name, option.is_flag() ? "1" : before + word);
            if (!option.describes_job()) {
                option.check(word);
            }
        };
        Argument& argument = add("--" + option.name, option.value.name, option.help, store);
        argument.group = group == OptionGroup::traffic  ? "Traffic options"
                         : group == OptionGroup::search ? "Search options"
                                                        : job_group;
        argument.choices = option.value.choices;
        argument.repeats = repeats;
    }
}

void Arguments::add_choice(const std::string& names, const std::vector<std::string>& choices,
                           const std::string& usual, const std::string& help,
                           std::function<void(std::size_t)> store) {
    const auto choose = [choices, store = std::move(store)](const std::string& word) {
        store(parse_choice(word, choices));
    };
    add(names, fmt::format("{{{}}}", fmt::join(choices, ",")),
        usual.empty() ? help : fmt::format("{} (default: {})", help, usual), choose)
        .choices = choices;
}
} // namespace topomgr::cli
