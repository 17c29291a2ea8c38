#pragma once
#include "topomgr/support/settings.hpp"

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace topomgr::cli {
/// One option or positional argument. The parser, the help, the man page and completion all work from these.
struct Argument {
    /// "--output". A name without dashes is a required positional argument.
    std::string name;
    /// "-o", or empty.
    std::string short_name;
    /// "FILE". Empty for a flag.
    std::string value_name;
    std::string help;
    /// Its heading in the help.
    std::string group;
    std::vector<std::string> choices;
    bool repeats = false;
    /// Throws for a value that will not do.
    std::function<void(const std::string&)> store;

    [[nodiscard]] bool is_positional() const { return !name.starts_with('-'); }
    [[nodiscard]] bool shows_value() const { return !value_name.empty() && !is_positional(); }
    /// "-o, --output"
    [[nodiscard]] std::string names() const { return short_name.empty() ? name : short_name + ", " + name; }
};

/// Collects one command's arguments. `names` is "--output" or "-o,--output". Each value is left alone unless
/// its option is given.
class Arguments {
public:
    static constexpr const char* own_group = "Options";
    static constexpr const char* job_group = "Job options";

    /// It receives the options of the groups.
    explicit Arguments(Settings& settings) : settings_(&settings) {}

    /// The reference is good until the next one is added.
    Argument& add(const std::string& names, std::string value_name, std::string help,
                  std::function<void(const std::string&)> store);

    void flag(const std::string& names, std::string help, bool& value);
    /// An empty word is refused, as it is usually a shell variable that was never set.
    void text(const std::string& names, std::string value_name, std::string help, std::string& value);
    /// An option that may be repeated, with one value each time.
    void list(const std::string& names, std::string value_name, std::string help,
              std::vector<std::string>& values);
    void real(const std::string& names, std::string value_name, std::string help, double& value, double high);

    template <std::integral Integer>
    void integer(const std::string& names, std::string help, Integer& value, std::int64_t low = 0,
                 std::int64_t high = std::numeric_limits<std::make_signed_t<Integer>>::max()) {
        add(names, "N", std::move(help), [&value, low, high](const std::string& word) {
            value = static_cast<Integer>(parse_whole(word, low, high));
        });
    }

    /// The help names the choice that `value` holds now as the default.
    void choice(const std::string& names, const std::vector<std::string>& choices, const std::string& help,
                std::string& value);
    template <class Value>
    void choice(const std::string& names, const std::vector<std::pair<std::string, Value>>& choices,
                const std::string& help, Value& value) {
        std::vector<std::string> words;
        std::string usual;
        for (const auto& [word, meaning] : choices) {
            words.push_back(word);
            usual = meaning == value ? word : usual;
        }
        add_choice(names, words, usual, help,
                   [&value, choices](std::size_t at) { value = choices[at].second; });
    }

    /// The options of a group, under a heading of their own.
    void group(OptionGroup group);
    /// A program and its arguments, after "--".
    void program(std::vector<std::string>& words) { program_ = &words; }

    [[nodiscard]] const std::vector<Argument>& all() const { return all_; }
    /// Null unless program() was called.
    [[nodiscard]] std::vector<std::string>* program_words() const { return program_; }

private:
    void add_choice(const std::string& names, const std::vector<std::string>& choices,
                    const std::string& usual, const std::string& help,
                    std::function<void(std::size_t)> store);

    std::vector<Argument> all_;
    Settings* settings_;
    std::vector<std::string>* program_ = nullptr;
};

/// The word, or a UsageError if it is empty.
const std::string& not_empty(const std::string& word);
} // namespace topomgr::cli
