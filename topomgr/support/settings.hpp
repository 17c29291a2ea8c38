#pragma once
#include "topomgr/error.hpp"
#include "topomgr/export.hpp"
#include "topomgr/support/environment.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// Options that are missing, or that do not go together. The command ends with status 2.
struct TOPOMGR_API UsageError : InputError {
    using InputError::InputError;
};

enum class OptionGroup { machine, node, job, traffic, search };

/// A row of option_table(), from which every front end offers the option.
struct TOPOMGR_API Option {
    enum class Kind { text, flag, whole, real, choice, list };
    /// What it takes. A list may be given several times, and its parts are joined by commas.
    struct Value {
        Kind kind = Kind::text;
        /// For help texts: "FILE".
        std::string name = {};
        std::int64_t low = 0;
        std::int64_t high = 0;
        std::vector<std::string> choices = {};
    };

    /// "node-layout" is the flag --node-layout and Python's keyword node_layout.
    std::string name;
    OptionGroup group;
    Value value;
    std::string help;

    /// Those that do are also variables, and can be set from C and Fortran.
    [[nodiscard]] bool describes_job() const { return group <= OptionGroup::job; }
    [[nodiscard]] bool is_flag() const { return value.kind == Kind::flag; }
    /// These two stand for each other, and an empty value would stand for every node.
    [[nodiscard]] bool lists_hosts() const { return name == "hosts" || name == "allocation"; }
    /// "TOPOMGR_NODE_LAYOUT"
    [[nodiscard]] std::string variable() const;
    /// Throws what reading this text would, but without naming the option.
    void check(std::string_view text) const;
};

/// The text of each option of a table, and the environment that they are meant in. An empty text is an
/// option that is not given. Values are checked when they are read, so that an option can override a bad
/// variable; the InputError names the option.
class TOPOMGR_API Settings {
public:
    /// With no option given. The table must outlive this.
    Settings(std::span<const Option> table, Environment environment);

    [[nodiscard]] std::span<const Option> options() const { return table_; }
    /// "node-layout" or "node_layout"; an InputError for a name that the table lacks.
    [[nodiscard]] const Option& option(std::string_view name) const { return table_[position(name)]; }
    [[nodiscard]] const Environment& environment() const { return environment_; }

    /// Setting "hosts" clears "allocation" and the other way round, so that either overrides the other's
    /// variable.
    void set(std::string_view name, std::string text);
    /// Takes the options that describe the job from their variables.
    void set_from_variables();
    [[nodiscard]] Settings with(std::string_view name, std::string text) const;
    [[nodiscard]] Settings without(OptionGroup group) const;

    [[nodiscard]] const std::string& operator[](std::string_view name) const {
        return texts_[position(name)];
    }
    [[nodiscard]] bool has(std::string_view name) const { return !(*this)[name].empty(); }
    [[nodiscard]] bool has_any(OptionGroup group) const;
    [[nodiscard]] bool is_on(std::string_view name) const;
    [[nodiscard]] std::optional<std::int64_t> whole(std::string_view name) const;
    /// whole(), for an option whose range fits.
    [[nodiscard]] int count(std::string_view name, int fallback) const {
        return static_cast<int>(whole(name).value_or(fallback));
    }
    [[nodiscard]] std::optional<double> real(std::string_view name) const;
    /// Its position among the choices.
    [[nodiscard]] std::optional<int> choice(std::string_view name) const;
    /// The choice in the table's spelling.
    [[nodiscard]] std::string chosen(std::string_view name, std::string_view fallback = "") const;

    /// If set, it gets one line for each table about which a reader had to infer something.
    std::function<void(const std::string&)> on_inference;

private:
    [[nodiscard]] std::size_t position(std::string_view name) const;

    std::span<const Option> table_;
    Environment environment_;
    std::vector<std::string> texts_;
};

// A value's text as its kind. The InputError does not name the option.
TOPOMGR_API std::int64_t parse_whole(std::string_view text, std::int64_t low, std::int64_t high);
TOPOMGR_API double parse_real(std::string_view text, double high);
TOPOMGR_API int parse_choice(std::string_view text, const std::vector<std::string>& choices);
} // namespace topomgr
