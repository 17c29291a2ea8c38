#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/io/text/table.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
struct Columns {
    std::size_t from = 0;
    std::size_t to = 1;
    std::optional<std::size_t> weight;
};

std::vector<Table::Names> names_of_ends() {
    return {{"source", "src", "sender", "from", "sourcerank", "srcrank", "fromrank"},
            {"target", "dst", "dest", "destination", "receiver", "to", "targetrank", "dstrank", "destrank",
             "torank"}};
}

/// True for "bytes rank peer", and false for a title such as "Bytes per pair".
bool may_put_bytes_first(const std::vector<std::string_view>& words) {
    constexpr std::array joining_words{"per", "of", "between", "by", "in", "for", "sent"};
    return !words.empty() && (lower_case(words[0]) == "bytes" || lower_case(words[0]) == "weight") &&
           std::ranges::count(joining_words, lower_case(words[1])) == 0;
}

/// The first two columns that a header does not show to be the index or the weight.
Columns unnamed_ends(Table& table) {
    table.find_any_header();
    const std::optional<std::size_t> weight = table.column({"bytes", "weight"});
    if (!weight && table.width() == 3 && may_put_bytes_first(table.row_above(3, 3))) {
        table.lines().fail("the row above could be a title, or say that the bytes come first; use the names "
                           "'source', 'target' and 'bytes' in a header");
    }
    const auto past_weight = [&](std::size_t column) { return column == weight ? column + 1 : column; };
    const std::size_t from = past_weight(table.has_index_column() && table.width() > 2 ? 1 : 0);
    return {from, past_weight(from + 1), weight};
}

/// By the header's names if it has them, and otherwise sender, receiver, bytes.
Columns find_columns(Table& table) {
    const Table::Names weight_names{"bytes",  "totalbytes", "bytessent", "weight",
                                    "volume", "traffic",    "size"};
    const auto ends = names_of_ends();
    Columns columns = table.find_header(ends) ? Columns{*table.column(ends[0]), *table.column(ends[1]),
                                                        table.column(weight_names)}
                                              : unnamed_ends(table);
    std::vector<std::size_t> others;
    for (std::size_t column = table.has_index_column() ? 1 : 0; column < table.width(); ++column) {
        if (column != columns.from && column != columns.to) {
            others.push_back(column);
        }
    }
    if (std::max(columns.from, columns.to) >= table.width() || (!columns.weight && others.size() > 1)) {
        table.lines().fail("expected sender, receiver and optionally bytes, found {}; a header row that "
                           "names 'source', 'target' and 'bytes' picks among them",
                           counted(table.width(), "column"));
    }
    if (!columns.weight && !others.empty()) {
        columns.weight = others.front();
    }
    if (const auto label = table.column({"id", "index", "tag", "time", "timestamp", "step", "iteration"});
        label && label == columns.weight) {
        table.lines().fail("by its name, column {} holds no bytes; remove it, or name it 'bytes'",
                           *label + 1);
    }
    return columns;
}
} // namespace

bool has_edge_list_header(const TextFile& file) {
    return Table(file).find_header(names_of_ends());
}

TaskGraph read_edge_list(const TextFile& file) {
    Table table(file);
    if (!table.has_row()) {
        fail("{}:1: no edges in this file", file.name());
    }
    const Columns columns = find_columns(table);
    const auto rank = [&](std::size_t column) {
        return static_cast<std::int32_t>(table.whole_number(column, "a rank", 0, limits::ranks - 1));
    };
    std::vector<Edge> sends;
    int tasks = 0;
    for (; table.has_row(); table.next_row()) {
        table.require_width();
        sends.push_back({rank(columns.from), rank(columns.to),
                         columns.weight ? table.whole_number(*columns.weight, "a weight in bytes") : 1});
        tasks = std::max({tasks, sends.back().from + 1, sends.back().to + 1});
    }
    return in_context(file.name(), [&] {
        require_few_silent_tasks(tasks, std::ssize(sends));
        return TaskGraph::from_sends(tasks, sends);
    });
}
} // namespace topomgr
