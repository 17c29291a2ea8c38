#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>

namespace topomgr {
namespace {
/// A cell of bytes, or the weight among NetworkX's attributes: "{'weight': 5}".
std::int64_t bytes_in(const Table& table, std::string_view cell) {
    if (cell == "{}") {
        return 1;
    }
    if (cell.starts_with('{') && cell.ends_with('}')) {
        const std::size_t key =
            cell.find("'bytes':") != cell.npos ? cell.find("'bytes':") : cell.find("'weight':");
        if (key == cell.npos) {
            table.lines().fail("no 'weight' or 'bytes' in {}; name the attribute in write_edgelist's data",
                               quoted(cell));
        }
        cell.remove_prefix(cell.find(':', key) + 1);
        // NumPy 2 writes np.int64(5).
        cell = cell.substr(0, cell.find_first_of(",)}"));
        cell = trim(cell.substr(cell.find('(') + 1));
    }
    return table.whole_number(cell, "a weight in bytes");
}

/// As senders, a data frame's row numbers would make edges that no one writes.
bool starts_with_row_numbers(const Table& first_row) {
    if (!first_row.header().empty() || first_row.width() != 3 || !first_row.numbers_rows(0)) {
        return false;
    }
    double rows = 0, highest = 0;
    bool has_void_edge = false;
    for (Table table = first_row; table.has_row(); table.next_row(), ++rows) {
        has_void_edge |= table.cell(0) == table.cell(1) || table.cell(2) == "0";
        highest = std::max(highest, to_real(table.cell(2)).value_or(limits::ranks));
    }
    return has_void_edge && highest <= 2 * rows;
}

/// Refuses what the names of the columns leave open, or speak against.
void require_clear_columns(const Table& table, Table::Column bytes, bool is_by_size) {
    const auto name = [&](std::size_t column) {
        return table.header().empty() ? "" : plain_name(table.header()[column]);
    };
    const auto is_aside = [&](std::size_t column) {
        return is_among(name(column), "time timestamp step iteration phase tag comm");
    };
    const auto holds = [&](std::size_t column, std::string_view parts) {
        return is_aside(column) || std::ranges::any_of(split(parts, ' '), [&](auto part) {
                   return name(column).find(part) != part.npos;
               });
    };
    const TableOptions& chosen = table.options();
    if (chosen["source"].empty() && chosen["target"].empty() &&
        (holds(*table.column("source"), "dest dst rec targ") ||
         holds(*table.column("target"), "source src send orig"))) {
        table.refuse("these names do not fit a sender and then a receiver");
    }
    if (chosen["source"].empty() && starts_with_row_numbers(table)) {
        table.refuse("the first column could hold row numbers or senders",
                     "source=2,target=3 or source=1,target=2");
    }
    std::vector<std::size_t> unread = table.spare_columns();
    std::erase_if(unread, [&](std::size_t column) {
        return (column == 0 && table.numbers_rows(0)) ||
               (bytes && (is_aside(column) || !number_in(table.cell(column))));
    });
    const Table::Column count = table.column("count");
    if (!bytes && chosen["bytes"] != "none" && (count || !unread.empty())) {
        table.refuse(
            "no column is named as the bytes",
            fmt::format("bytes={} or bytes=none", table.name_of(unread.empty() ? *count : unread[0])));
    }
    if (is_by_size && !count && chosen["count"].empty() && chosen["size"].empty() && !unread.empty()) {
        table.refuse("another column could count the messages of each size",
                     fmt::format("count={} or count=none", table.name_of(unread[0])));
    }
}

/// Many programs put the numbers of tasks and of edges above the edges.
bool starts_with_counts(const std::vector<Edge>& sends) {
    const Edge first = sends.front();
    const auto is_higher = [&](const Edge& send) { return std::max(send.from, send.to) > first.from; };
    return sends.size() > 3 &&
           (first.from == first.to && first.weight > 1 ? first.weight
            : first.weight == 1                        ? first.to
                                                       : 0) == std::ssize(sends) - 1 &&
           std::none_of(sends.begin() + 1, sends.end(), is_higher);
}

/// SNAP's lists state their length: "# Nodes: 4 Edges: 5". An undirected edge may be listed from both ends.
void require_stated_edges(const TextFile& file, std::int64_t rows) {
    Cells words;
    for (LineReader lines(file); lines.next() && lines.line().starts_with('#');) {
        split_fields(lines.line().substr(1), words);
        if (words.size() == 4 && lower_case(words[2]) == "edges:" && to_integer(words[3]) > rows) {
            lines.fail("this promises {} edges, but there are {}; is the file cut short?", words[3], rows);
        }
    }
}
} // namespace

std::vector<Role> edge_list_roles() {
    constexpr std::string_view end = "rank task id node host nodeid pe proc process mpi vertex world ranks";
    return {
        {"source", "source src sender from send sending origin tx tail rank task u i row", end, 0,
         Role::Need::any_name},
        {"target",
         "target dst dest destination receiver to recv receiving rx tgt head peer partner neighbor neighbour "
         "v j col "
         "column",
         end, 1, Role::Need::any_name},
        {"bytes", "bytes totalsize weight volume traffic amount sent data value w",
         "total sent send n num sum sumof edge", 2},
        {"size", "size length len bytespermessage bytespermsg messagebytes msgbytes avgbytes",
         "message msg avg mean bytes inbytes"},
        {"count", "count messages msgs calls sends frequency freq repeats",
         "message msg total sent n num numberof"},
    };
}

TaskGraph read_edge_list(const TextFile& file, Table table) {
    table.settle();
    const std::size_t source = *table.column("source"), target = *table.column("target");
    const Table::Column count = table.column("count");
    const bool is_by_size =
        table.column("size") &&
        (!table.column("bytes") || (table.options()["bytes"].empty() && !table.options()["size"].empty()));
    const Table::Column bytes = table.column(is_by_size ? "size" : "bytes");
    require_clear_columns(table, bytes, is_by_size);
    if (count && bytes) {
        table.note(is_by_size ? "the bytes are size times count"
                              : "the bytes are those of all a row's messages");
    }
    const bool may_be_size = count && bytes && !is_by_size && table.options()["bytes"].empty() &&
                             lower_case(table.name_of(*count)) == "count";
    const int base = chosen_base(table).value_or(0);
    const auto rank = [&](std::size_t column) {
        return static_cast<std::int32_t>(
            table.whole_number(table.cell(column), "a rank", base, limits::ranks - 1) - base);
    };
    std::vector<Edge> sends, counts;
    int tasks = 0;
    int lowest = INT32_MAX;
    table.for_each_row([&](std::size_t /*row*/) {
        Edge send{rank(source), rank(target), bytes ? bytes_in(table, table.cell(*bytes)) : 1};
        if (count) {
            const std::int64_t messages = table.whole_number(table.cell(*count), "a count of messages");
            counts.push_back({send.from, send.to, messages});
            if (may_be_size && send.weight > 0 && send.weight < messages) {
                table.refuse(
                    fmt::format("line {} has fewer bytes than messages, so they may be each message's",
                                table.lines().number()),
                    fmt::format("size={0} or bytes={0}", table.name_of(*bytes)));
            }
            if ((is_by_size || !bytes) && __builtin_mul_overflow(send.weight, messages, &send.weight)) {
                table.lines().fail("size times count would not fit in 63 bits; scale the values down");
            }
        }
        sends.push_back(send);
        tasks = std::max({tasks, send.from + 1, send.to + 1});
        lowest = std::min({lowest, send.from, send.to});
    });
    if (table.header().empty() && table.options()["header"].empty() && starts_with_counts(sends)) {
        table.refuse("this could be an edge, or count the tasks and edges",
                     table.options().spelling("header") + "=no, or remove it");
    }
    if (lowest == 1 && !chosen_base(table)) {
        table.note("took rank 0 for silent; if ranks count from 1, give --columns base=1");
    }
    require_stated_edges(file, std::ssize(sends));
    table.report();
    return in_context(file.name(), [&] {
        require_few_silent_tasks(tasks, std::ssize(sends));
        const TaskGraph graph = TaskGraph::from_sends(tasks, sends);
        return count ? graph.with_message_counts(counts) : graph;
    });
}
} // namespace topomgr
