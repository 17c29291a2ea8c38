#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace topomgr {
namespace {
/// The tasks that the row promises if it could be a METIS header, and otherwise 0.
double tasks_in_metis_header(const Table& table) {
    const std::string_view format = table.cell(2);
    const bool plausible = table.lines().line().find_first_of(",;|") == std::string_view::npos &&
                           table.cells().size() <= 4 && format.size() <= 3 &&
                           format.find_first_not_of("01") == std::string_view::npos;
    return plausible ? to_real(table.cell(0)).value_or(0) : 0;
}

/// About as many rows as the header promises, or fewer; and they differ in length, or all start with a task's
/// number, or are just as many and have several loads.
bool could_be_damaged_metis(Table table, double tasks) {
    const std::size_t width = table.cells().size();
    double rows = 0;
    bool ragged = false;
    bool in_range = true;
    for (table.next_row(); table.has_row() && ++rows <= 2 * tasks; table.next_row()) {
        const double first = to_real(table.cell(0)).value_or(1);
        ragged |= table.cells().size() != width;
        in_range &= first >= 1 && first <= tasks;
    }
    return rows <= 2 * tasks && (ragged || (in_range && tasks > 1) || (width == 4 && rows == tasks));
}
} // namespace

std::optional<int> chosen_base(const Table& table) {
    const std::string_view base = table.options()["base"];
    return base.empty()
               ? std::nullopt
               : std::optional(in_context("--columns base", [&] { return int(parse_whole(base, 0, 1)); }));
}

TaskGraph read_traffic_table(const TextFile& file, const TableOptions& options, std::string_view format) {
    const Table table(file, options, edge_list_roles());
    if (!table.has_row() || (table.width() < 2 && format.empty())) {
        fail("{}:{}: no traffic in this file; the formats are {}", file.name(),
             std::max<std::int64_t>(table.lines().number(), 1), fmt::join(graph_formats(), ", "));
    }
    if (format == "edges" || (format.empty() && !options["source"].empty())) {
        return read_edge_list(file, table);
    }
    // Other files do not match the counts in a METIS header by chance.
    const bool has_ends = table.column("source") && table.column("target");
    if (const double tasks = tasks_in_metis_header(table); tasks >= 1 && format.empty() && !has_ends) {
        try {
            return read_metis(file);
        } catch (const InputError& error) {
            if (could_be_damaged_metis(table, tasks)) {
                fail("{} (read as METIS; name another format with --graph-format)", error.what());
            }
        }
    }
    const std::optional<TaskGraph> matrix = read_dense_matrix(file, table, format == "dense");
    return matrix ? *matrix : read_edge_list(file, table);
}
} // namespace topomgr
