#include "topomgr/io/placements/placement_source.hpp"

#include "topomgr/io/hosts/allocation_file.hpp"
#include "topomgr/io/placements/placement_formats.hpp"
#include "topomgr/io/placements/placement_readers.hpp"
#include "topomgr/io/placements/rankfile.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <set>

namespace topomgr {
namespace {
constexpr std::size_t bgq_columns = 6;

bool is_number_or_range(std::string_view field) {
    const std::size_t dash = field.find('-', 1);
    return number_in(field.substr(0, dash)) && (dash == field.npos || to_integer(field.substr(dash + 1)));
}

/// Cray's format lists each rank once.
bool repeats_a_number(LineReader lines) {
    std::set<std::string_view> seen;
    do {
        if (!std::ranges::all_of(lines.fields(), [&](auto field) { return seen.insert(field).second; })) {
            return true;
        }
    } while (lines.next_row());
    return false;
}

std::string format_of(const TextFile& file, const TableOptions& options) {
    LineReader lines(file);
    std::string title;
    while (lines.next_row() && !has_digit(lines.fields()[0]) && !is_rankfile_line(lines.line())) {
        title = lower_case(lines.line());
    }
    const std::string above = lower_case(file.text().substr(0, file.text().size() - lines.bytes_left()));
    const std::string name = lower_case(std::filesystem::path(file.name()).filename().string());
    if (!LineReader(file).next_row()) {
        lines.fail("no tasks in this file");
    }
    if (is_rankfile_line(lines.line())) {
        return "rankfile";
    }
    if (above.starts_with(slots_version_mark) || !options["slot"].empty()) {
        return "slots";
    }
    if (above.starts_with("# hostfile") || options.choices.contains(options.spelling("host"))) {
        return "hostfile";
    }
    if (above.find("mpich_rank_order") != above.npos || name.ends_with("mpich_rank_order")) {
        return "cray";
    }
    const Table table(file, options, slot_table_roles());
    const auto key = [&](const char* role) { return options.spelling(role); };
    if (table.column("slot") && table.column("host")) {
        table.refuse("beside hosts, slots may be the job's or each node's",
                     fmt::format("{}={} or {}={}", key("slot"), table.name_of(*table.column("slot")),
                                 key("host"), table.name_of(*table.column("host"))));
    }
    if (table.column("slot")) {
        return "slots";
    }
    const Cells& row = table.header().empty() || !table.has_row() ? lines.fields() : table.cells();
    if (table.column("host") || name.ends_with("hostfile") || row.empty() ||
        !std::ranges::all_of(row, is_number_or_range)) {
        return "hostfile";
    }
    const bool has_commas = lines.line().find_first_of(",;") != std::string_view::npos;
    if (!table.header().empty()) {
        return table.width() >= bgq_columns ? "bgq" : "slots";
    }
    if (!std::ranges::all_of(row, [](auto cell) { return number_in(cell).has_value(); }) ||
        (has_commas && !repeats_a_number(lines))) {
        return "cray";
    }
    if (row.size() == 2 && has_commas) {
        table.refuse("these could be tasks and their slots, or the reverse",
                     fmt::format("{}=1,{}=2, or give lammps:FILE", key("task"), key("slot")));
    }
    if (row.size() == 1 && title.find("slot") == title.npos &&
        (title.find("host") != title.npos || title.find("node") != title.npos)) {
        lines.fail("below {}, numbers could be hosts or slots; give hostfile:FILE or slots:FILE",
                   quoted(title));
    }
    return row.size() == bgq_columns ? "bgq" : row.size() == 2 ? "lammps" : has_commas ? "cray" : "slots";
}
} // namespace

PlacementSource read_placement_source(const std::filesystem::path& path, const TableOptions& options) {
    std::error_code absent;
    for (const std::string& format : placement_formats()) {
        if (path.native().starts_with(format + ":") && !std::filesystem::exists(path, absent)) {
            return {std::make_shared<const TextFile>(path.native().substr(format.size() + 1)), format,
                    options};
        }
    }
    const auto file = std::make_shared<const TextFile>(path);
    return {file, format_of(*file, options), options};
}
} // namespace topomgr
