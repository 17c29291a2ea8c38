#include "topomgr/detail/strings.hpp"
#include "topomgr/io/detail/graph_readers.hpp"
#include "topomgr/limits.hpp"

#include <algorithm>
#include <initializer_list>

namespace topomgr {
namespace {
struct Columns {
    std::size_t count = 0;
    std::size_t from = 0;
    std::size_t to = 1;
    /// `count` when there is none.
    std::size_t weight = 2;
};

std::size_t column_named(const std::vector<std::string>& header, std::initializer_list<const char*> names) {
    return std::find_first_of(header.begin(), header.end(), names.begin(), names.end()) - header.begin();
}

/// By the names in the row above the data if it has them, and otherwise sender, receiver, bytes.
Columns find_columns(const TextFile& file, const LineReader& first_row) {
    std::vector<std::string> header;
    for (LineReader lines(file); lines.next_row() && lines.number() < first_row.number();) {
        header.clear();
        std::transform(lines.fields().begin(), lines.fields().end(), std::back_inserter(header), lower_case);
    }
    const std::size_t count = first_row.fields().size();
    // A data frame's index column has no name.
    if (header.size() + 1 == count) {
        header.insert(header.begin(), "");
    }
    const Columns named{count, column_named(header, {"from", "src", "source", "sender"}),
                        column_named(header, {"to", "dst", "dest", "destination", "target", "receiver"}),
                        column_named(header, {"weight", "bytes", "volume", "size", "traffic"})};
    const std::size_t unnamed = header.size() == count && header.front().empty() ? 1 : 0;
    if (header.size() == count && named.from < count && named.to < count) {
        if (named.weight < count || count == 2 + unnamed) {
            return named;
        }
        if (count == 3) {
            return {count, named.from, named.to, 3 - named.from - named.to};
        }
    }
    if (count != 2 && count != 3) {
        first_row.fail("expected sender, receiver and optionally bytes, found {} columns; a header row that "
                       "names 'source', 'target' and 'bytes' picks among them",
                       count);
    }
    return {count};
}
} // namespace

TaskGraph read_edge_list(const TextFile& file) {
    LineReader lines(file);
    if (!skip_to_numbers(lines)) {
        fail("{}:1: no edges in this file", file.name());
    }
    const Columns columns = find_columns(file, lines);
    const auto& fields = lines.fields();
    const auto rank = [&](std::size_t column) {
        return static_cast<std::int32_t>(lines.whole_number(fields[column], "a rank", 0, limits::ranks - 1));
    };
    std::vector<Edge> sends;
    int tasks = 0;
    do {
        if (fields.size() != columns.count) {
            lines.fail("expected {} columns as in the first row, found {}", columns.count, fields.size());
        }
        const Edge& send = sends.emplace_back(Edge{
            rank(columns.from), rank(columns.to),
            columns.weight < columns.count ? lines.whole_number(fields[columns.weight], "a weight in bytes")
                                           : 1});
        tasks = std::max({tasks, send.from + 1, send.to + 1});
    } while (lines.next_row());
    return in_context(file.name(), [&] { return TaskGraph::from_sends(tasks, sends); });
}
} // namespace topomgr
