#include "topomgr/io/text/table_options.hpp"

#include "topomgr/io/text/cells.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
constexpr auto keys_of_tables = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"graph", "source target bytes size count base header"},
    {"task-loads", "task load header"},
    {"task-coordinates", "task x y z header"},
    {"allocation", "host slots task header"},
    {"mapping", "task slot host slots a b c d e t header"},
    {"coordinates", "host nid x y z a b c d e f g h i j k l m n o p header"},
    {"machine", "host xname header"},
});

/// An empty `table` stands for any.
bool has_key(std::string_view table, std::string_view key) {
    return std::ranges::any_of(keys_of_tables, [&](const auto& row) {
        return (table.empty() || row.first == table) && is_among(key, row.second);
    });
}
} // namespace

TableOptions::TableOptions(const Settings& settings, std::string option)
    : table(std::move(option)), on_inference(settings.on_inference) {
    for (const auto& [other, keys] : keys_of_tables) {
        // A machine is seldom a table.
        if (other != table && other != "machine" && settings.has(other)) {
            other_tables.push_back(other);
        }
    }
    for (const std::string_view item : split(settings["columns"], ',')) {
        const std::string name = lower_case(trim(item.substr(0, item.find('='))));
        const std::string owner = name.substr(0, name.find('.') == name.npos ? 0 : name.find('.'));
        const std::string key = name.substr(name.find('.') + 1);
        const std::string_view value = trim(item.substr(std::min(item.find('='), item.size() - 1) + 1));
        if (!item.empty() && (value.empty() || !has_key(owner, key) || choices.contains(name))) {
            fail("--columns: expected KEY=COLUMN or OPTION.KEY=COLUMN, once for each key, found {}; the keys "
                 "for --{} are: {}",
                 quoted(item), table,
                 std::ranges::find(keys_of_tables, table, [](auto row) { return row.first; })->second);
        }
        if (has_key(table, key) && (owner.empty() || owner == table)) {
            choices[name] = value;
        }
    }
    // A name is looked for in each header, but any table has a column 2.
    for (const auto& [key, value] : choices) {
        if (is_shared(key) && (to_integer(value) || key == "header")) {
            fail("--columns: {0}={1} fits several tables; say which, as in {2}={1}", key, value,
                 spelling(key));
        }
    }
}

std::string_view TableOptions::operator[](const std::string& key) const {
    const auto found =
        choices.contains(table + "." + key) ? choices.find(table + "." + key) : choices.find(key);
    return found == choices.end() ? std::string_view{} : found->second;
}

bool TableOptions::is_shared(std::string_view key) const {
    return std::ranges::any_of(other_tables, [&](std::string_view other) { return has_key(other, key); });
}

std::string TableOptions::spelling(const std::string& key) const {
    return is_shared(key) ? table + "." + key : key;
}
} // namespace topomgr
