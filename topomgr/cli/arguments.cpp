#include "topomgr/cli/arguments.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <charconv>

namespace topomgr::cli {
namespace {
template <class Number>
Number parse_number(const std::string& word, const char* kind, Number low, Number high) {
    Number value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc{} || end != word.data() + word.size() || !(value >= low && value <= high)) {
        throw UsageError(fmt::format("expected {} from {} to {}, found '{}'", kind, low, high, word));
    }
    return value;
}
} // namespace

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
    argument.group = group_;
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
        [&value, high](const std::string& word) { value = parse_number(word, "a number", 0.0, high); });
}

void Arguments::choice(const std::string& names, const std::vector<std::string>& choices,
                       const std::string& help, std::string& value) {
    add_choice(names, choices, value, help, [&value, choices](std::size_t at) { value = choices[at]; });
}

std::int64_t Arguments::parse_integer(const std::string& word, std::int64_t low, std::int64_t high) {
    return parse_number(word, "a whole number", low, high);
}

void Arguments::add_choice(const std::string& names, const std::vector<std::string>& choices,
                           const std::string& usual, const std::string& help,
                           std::function<void(std::size_t)> store) {
    const auto choose = [choices, store = std::move(store)](const std::string& word) {
        const auto chosen = std::ranges::find_if(choices, [&](const std::string& choice) {
            return strcasecmp(choice.c_str(), word.c_str()) == 0;
        });
        if (chosen == choices.end()) {
            throw UsageError(fmt::format("expected one of {}, found '{}'", fmt::join(choices, ", "), word));
        }
        store(chosen - choices.begin());
    };
    add(names, fmt::format("{{{}}}", fmt::join(choices, ",")),
        usual.empty() ? help : fmt::format("{} (default: {})", help, usual), choose)
        .choices = choices;
}
} // namespace topomgr::cli
