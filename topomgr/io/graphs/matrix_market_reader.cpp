#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

namespace topomgr {
namespace {
struct Banner {
    bool coordinate;
    bool pattern;
    bool symmetric;
};

Banner read_banner(LineReader& lines) {
    while (lines.next() && lower_case(lines.line()).find("%matrixmarket") == std::string::npos) {
    }
    const std::string banner = lower_case(lines.line());
    const auto says = [&](const char* word) { return banner.find(word) != std::string::npos; };
    if (says("complex") || says("hermitian") || says("skew")) {
        lines.fail("a complex or skew-symmetric matrix is not traffic");
    }
    if (!says("%matrixmarket") || says("coordinate") == says("array") ||
        says("general") == says("symmetric")) {
        lines.fail("expected a banner such as '%%MatrixMarket matrix coordinate integer general'");
    }
    return {says("coordinate"), says("pattern"), says("symmetric")};
}
} // namespace

TaskGraph read_matrix_market(const TextFile& file) {
    LineReader lines(file);
    const Banner banner = read_banner(lines);
    const auto& fields = lines.fields();
    if (!lines.next_row() || fields.size() != (banner.coordinate ? 3U : 2U)) {
        lines.fail("expected the numbers of rows and columns{}", banner.coordinate ? " and entries" : "");
    }
    const std::int64_t tasks = lines.whole_number(fields[0], "the number of rows", 1, limits::ranks);
    if (lines.whole_number(fields[1], "the number of columns") != tasks) {
        lines.fail("the matrix is {} by {}, but traffic is square", fields[0], fields[1]);
    }
    const std::int64_t cells = banner.symmetric ? tasks * (tasks + 1) / 2 : tasks * tasks;
    const std::int64_t entries =
        banner.coordinate ? lines.whole_number(fields[2], "the number of entries", 0, limits::edges) : cells;
    in_context(lines.where(), [&] { require_few_silent_tasks(tasks, entries); });
    const int width = (banner.coordinate ? 2 : 0) + (banner.pattern ? 0 : 1);

    std::vector<Edge> edges;
    Edge cell;
    for (std::int64_t entry = 0; entry < entries; ++entry) {
        if (!lines.next_row()) {
            lines.fail("the file ends after {} of its {} entries; is it cut short?", entry, entries);
        }
        if (std::ssize(fields) != width) {
            lines.fail("expected {} in an entry, found {}", counted(width, "number"), fields.size());
        }
        if (banner.coordinate) {
            cell.from = static_cast<std::int32_t>(lines.whole_number(fields[0], "a row", 1, tasks) - 1);
            cell.to = static_cast<std::int32_t>(lines.whole_number(fields[1], "a column", 1, tasks) - 1);
        }
        cell.weight = banner.pattern ? 1 : lines.whole_number(fields.back(), "a weight in bytes");
        if (cell.weight > 0) {
            edges.push_back(cell);
        }
        // An array runs down each column, from the diagonal if it is symmetric.
        if (++cell.from == tasks) {
            ++cell.to;
            cell.from = banner.symmetric ? cell.to : 0;
        }
    }
    if (lines.next_row()) {
        lines.fail("more entries than the {} that the header promises", entries);
    }
    return in_context(file.name(), [&] {
        return (banner.symmetric ? TaskGraph::from_edges : TaskGraph::from_sends)(static_cast<int>(tasks),
                                                                                  edges);
    });
}
} // namespace topomgr
