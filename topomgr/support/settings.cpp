#include "topomgr/support/settings.hpp"

#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace topomgr {
namespace {
/// parse(option.value) for an option that is given.
template <class Parse>
auto parsed(const Option& option, const std::string& text, const Parse& parse) {
    return text.empty() ? std::nullopt
                        : std::optional(in_context("--" + option.name, [&] { return parse(option.value); }));
}
} // namespace

std::int64_t parse_whole(std::string_view text, std::int64_t low, std::int64_t high) {
    const auto number = to_integer(trim(text));
    if (!number || *number < low || *number > high) {
        fail("expected a whole number from {} to {}, found {}", low, high, quoted(text));
    }
    return *number;
}

double parse_real(std::string_view text, double high) {
    const auto number = to_real(trim(text));
    if (!number || *number < 0 || *number > high) {
        fail("expected a number from 0 to {}, found {}", high, quoted(text));
    }
    return *number;
}

int parse_choice(std::string_view text, const std::vector<std::string>& choices) {
    const auto found = std::ranges::find(choices, lower_case(trim(text)));
    if (found == choices.end()) {
        fail("expected one of {}, found {}", fmt::join(choices, ", "), quoted(text));
    }
    return static_cast<int>(found - choices.begin());
}

std::string Option::variable() const {
    std::string text = "TOPOMGR_";
    for (const unsigned char c : name) {
        text += c == '-' ? '_' : static_cast<char>(std::toupper(c));
    }
    return text;
}

void Option::check(std::string_view text) const {
    if (value.kind == Kind::whole) {
        parse_whole(text, value.low, value.high);
    } else if (value.kind == Kind::real) {
        parse_real(text, double(value.high));
    } else if (value.kind == Kind::choice) {
        parse_choice(text, value.choices);
    }
}

Settings::Settings(std::span<const Option> table, Environment environment)
    : table_(table), environment_(std::move(environment)), texts_(table.size()) {}

std::size_t Settings::position(std::string_view name) const {
    std::string spelling = lower_case(name);
    std::ranges::replace(spelling, '_', '-');
    const auto found = std::ranges::find(table_, spelling, &Option::name);
    if (found == table_.end()) {
        fail("there is no job option {}", quoted(name));
    }
    return found - table_.begin();
}

void Settings::set(std::string_view name, std::string text) {
    if (option(name).lists_hosts()) {
        texts_[position("hosts")].clear();
        texts_[position("allocation")].clear();
    }
    texts_[position(name)] = std::move(text);
}

void Settings::set_from_variables() {
    for (std::size_t row = 0; row < table_.size(); ++row) {
        if (table_[row].describes_job()) {
            texts_[row] = environment_[table_[row].variable()];
        }
    }
}

Settings Settings::with(std::string_view name, std::string text) const {
    Settings copy = *this;
    copy.set(name, std::move(text));
    return copy;
}

Settings Settings::without(OptionGroup group) const {
    Settings copy = *this;
    for (std::size_t row = 0; row < table_.size(); ++row) {
        if (table_[row].group == group) {
            copy.texts_[row].clear();
        }
    }
    return copy;
}

bool Settings::has_any(OptionGroup group) const {
    return std::ranges::any_of(table_,
                               [&](const Option& row) { return row.group == group && has(row.name); });
}

bool Settings::is_on(std::string_view name) const {
    const std::string word = lower_case(trim((*this)[name]));
    if (word == "1" || word == "true" || word == "yes" || word == "on") {
        return true;
    }
    if (!word.empty() && word != "0" && word != "false" && word != "no" && word != "off") {
        fail("--{}: expected 1 or 0, found {}", name, quoted((*this)[name]));
    }
    return false;
}

std::optional<std::int64_t> Settings::whole(std::string_view name) const {
    const std::string& text = (*this)[name];
    return parsed(option(name), text,
                  [&](const Option::Value& value) { return parse_whole(text, value.low, value.high); });
}

std::optional<double> Settings::real(std::string_view name) const {
    const std::string& text = (*this)[name];
    return parsed(option(name), text,
                  [&](const Option::Value& value) { return parse_real(text, double(value.high)); });
}

std::optional<int> Settings::choice(std::string_view name) const {
    const std::string& text = (*this)[name];
    return parsed(option(name), text,
                  [&](const Option::Value& value) { return parse_choice(text, value.choices); });
}

std::string Settings::chosen(std::string_view name, std::string_view fallback) const {
    const std::optional<int> at = choice(name);
    return at ? option(name).value.choices[*at] : std::string(fallback);
}
} // namespace topomgr
