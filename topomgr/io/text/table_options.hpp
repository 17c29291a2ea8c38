#pragma once
#include "topomgr/support/settings.hpp"

#include <map>

namespace topomgr {
/// What --columns says of one table, and who is told what was inferred about it.
struct TableOptions {
    TableOptions() = default;
    /// `option` gives the table's file: "graph". Its own keys are "graph.KEY", and "KEY" if that fits it.
    TableOptions(const Settings& settings, std::string option);

    /// Empty if the key is not given.
    [[nodiscard]] std::string_view operator[](const std::string& key) const;
    /// Whether the job reads another table that the bare key fits.
    [[nodiscard]] bool is_shared(std::string_view key) const;
    /// The key as --columns needs it, to mean this table.
    [[nodiscard]] std::string spelling(const std::string& key) const;

    std::string table;
    std::map<std::string, std::string> choices;
    std::vector<std::string_view> other_tables;
    std::function<void(const std::string&)> on_inference;
};
} // namespace topomgr
