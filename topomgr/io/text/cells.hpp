#pragma once
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What one line or cell of a table holds, whatever the table is of.
namespace topomgr {
using Cells = std::vector<std::string_view>;

/// Splits a line at `delimiter`, or at runs of blanks for ' ', up to any comment. Quotes and braces hold a
/// cell together. Empty cells at the end are dropped, but are part of the count that is returned.
std::size_t split_cells(std::string_view line, char delimiter, Cells& cells);
/// The semicolon, tab, bar or comma that divides the line's cells, and otherwise ' '.
char delimiter_of(std::string_view line);

/// With a decimal point or comma.
std::optional<double> number_in(std::string_view cell);
bool has_digit(std::string_view text);
/// Without its last digits: "rank" of "rank12".
std::string_view stem_of(std::string_view cell);
/// In lower case, without blanks and punctuation.
std::string plain_name(std::string_view cell);
/// Whether the word is in a list that has a blank between each two.
bool is_among(std::string_view word, std::string_view words);

/// Whether a spreadsheet would label its sums so.
bool is_total(std::string_view label);
/// Whether a data frame would head its row labels so.
bool is_index_name(std::string_view name);
/// Whether the line reads as a sentence or a caption, and not as a list of names.
bool is_prose(std::string_view line);
/// Whether the names only number their columns, as "0 1 2", "V1 V2 V3" and "a b c" do.
bool count_up(std::span<const std::string_view> names);
} // namespace topomgr
