#include "topomgr/io/hosts/allocation_file.hpp"

#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/io/hosts/launcher_host_files.hpp"
#include "topomgr/io/text/task_rows.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>

namespace topomgr {
namespace {
bool has_capital(std::string_view text) {
    return lower_case(text) != text;
}

HostRuns read_host_table(Table& table, HostsOf use) {
    table.settle();
    const std::size_t host = *table.column("host");
    const Table::Column slots = table.column("slots");
    const std::vector<std::int32_t> tasks = task_of_each_row(table, use == HostsOf::ranks);
    struct Row {
        LineReader at;
        std::string_view hosts;
        std::int64_t slots;
    };
    std::vector<Row> rows(tasks.size(), {table.lines(), "", 0});
    table.for_each_row([&](std::size_t row) {
        std::string_view hosts = table.cell(host);
        // A spreadsheet may have saved the host 412 as 412.0.
        hosts = to_whole_number(hosts) && hosts.ends_with(".0") ? hosts.substr(0, hosts.size() - 2) : hosts;
        if (hosts.empty() || hosts.find(' ') < hosts.find(',')) {
            table.lines().fail("expected a host in column {}, found {}", host + 1,
                               quoted(table.lines().line()));
        }
        rows[tasks[row]] = {table.lines(), hosts,
                            slots ? table.whole_number(table.cell(*slots), "a slot count", 0, limits::nodes)
                                  : 1};
    });
    HostRuns runs;
    for (const Row& row : rows) {
        in_context(row.at.where(), [&] { runs.add(row.hosts, row.slots, row.at.number()); });
    }
    return runs;
}

/// What the words of a row have before their numbers and ranges.
Cells stems_in(const LineReader& row) {
    Cells stems;
    for (const std::string_view word : split_hostlist(row.line().substr(0, row.line().find_first_of("#%")))) {
        for (const std::string_view part : split(word, ';')) {
            stems.insert(stems.end(), part.empty() ? 0 : 1,
                         part.substr(0, part.find_first_of("[0123456789")));
        }
    }
    std::ranges::transform(stems, stems.begin(),
                           [](auto stem) { return stem.substr(stem.starts_with('"')); });
    return stems;
}

bool is_above(const LineReader& row, const LineReader& last) {
    return !row.fields().empty() && row.line().data() < last.line().data();
}

/// Bare numbers beside names could be counts or row numbers, and unlike words in columns a table.
void require_only_hosts(const TableOptions& options, const LineReader& row, const LineReader& last,
                        bool is_first) {
    constexpr std::size_t none = std::string_view::npos;
    if (row.fields().size() < 2 || row.line().find('=') != none ||
        row.fields()[0].find_first_of(":*") != none) {
        return;
    }
    const Cells stems = stems_in(row), last_stems = stems_in(last);
    const bool is_mixed = std::ranges::adjacent_find(stems, std::ranges::not_equal_to{}) != stems.end();
    const bool has_columns = is_first && is_above(row, last) && stems.size() == last_stems.size();
    const auto number = std::ranges::find(stems, "");
    const std::string host = fmt::format("{}={}", options.spelling("host"), number == stems.begin() ? 2 : 1);
    if (number != stems.end() && (is_mixed || (has_columns && stems.size() == 2))) {
        row.fail(
            "{}: a number could be a host, a count or the row's; say which, as with --columns {} or {},{}={}",
            quoted(row.line()), host, host, options.spelling("slots"), number - stems.begin() + 1);
    }
    if (is_mixed && has_columns && !std::ranges::equal(stems, last_stems, std::ranges::not_equal_to{})) {
        row.fail("{}: these could all be hosts, or a table's columns; say which, as with --columns {}, or "
                 "put one on each line",
                 quoted(row.line()), host);
    }
}

/// Whether a first row is too unlike the others to be taken for hosts. A head node often has no number.
bool could_be_title(const LineReader& row, std::string_view line, const LineReader& last) {
    LineReader next = row;
    next.next_row();
    const auto is_held = [&](std::string_view part) { return line.find(part) != line.npos; };
    const Cells stems = stems_in(row), last_stems = stems_in(last);
    if (line.find_first_of("=*") != line.npos || stems.empty() || last_stems.empty() ||
        stems[0] == last_stems[0] || next.fields() == row.fields()) {
        return false;
    }
    const bool is_unnumbered = line.size() > 2 && !has_digit(line) && has_digit(last.fields()[0]);
    const bool is_head =
        row.fields().size() == 1 &&
        std::ranges::any_of(split("head master login front localhost main server control .", ' '), is_held);
    return line == "0" || (is_unnumbered && !is_head) || (has_capital(line) && !has_capital(last.line()));
}

/// Moves to the first row of hosts, past prose and a header.
void pass_titles(Table& table, LineReader& lines, const LineReader& last) {
    const std::int64_t header = table.column("host") && table.width() == 1 ? table.lines().number() - 1 : 0;
    for (; is_above(lines, last); lines.next_row()) {
        const std::string_view line = trim(lines.line().substr(0, lines.line().find('#')));
        const bool is_unnumbered = !has_digit(line) && has_digit(last.line());
        if (host_role().match(line) && (lines.number() <= header || is_unnumbered)) {
            continue;
        }
        if ((is_prose(line) && (line.find('=') == line.npos || lower_case(line).starts_with("sep="))) ||
            (lines.number() <= header && (is_unnumbered || lines.fields().size() > 1))) {
            table.note(fmt::format("took {} for a title", quoted(line)));
        } else if (could_be_title(lines, line, last)) {
            lines.fail("{} could be a title or name hosts; start a title with #, or give --columns {}=no",
                       quoted(line), table.options().spelling("header"));
        } else {
            return;
        }
    }
}

HostRuns read_host_lists(Table& table, LineReader lines, const LineReader& last, bool has_only_hosts,
                         HostsOf use) {
    table.forget_notes();
    if (!has_only_hosts) {
        pass_titles(table, lines, last);
    }
    const bool is_below_header = table.column("host") && lines.number() >= table.lines().number();
    const auto is_host_column = [](std::string_view word) { return host_role().match(word).has_value(); };
    if (!has_only_hosts && !is_above(lines, last) && lines.fields().size() > 1 && !has_digit(lines.line()) &&
        std::ranges::any_of(lines.fields(), is_host_column)) {
        lines.fail("no hosts below the header {}", quoted(lines.line()));
    }
    HostRuns runs;
    for (bool is_first = true; !lines.fields().empty(); lines.next_row(), is_first = false) {
        const std::string_view first = lines.fields()[0];
        if (!has_only_hosts && !has_digit(first) && (is_below_header || has_capital(first)) &&
            (lines.fields() == table.header() || is_total(lines.line()))) {
            table.note(fmt::format("left out {} on line {}", quoted(first), lines.number()));
            continue;
        }
        require_only_hosts(table.options(), lines, last, is_first);
        if (use == HostsOf::job && first.starts_with('+')) {
            lines.fail("{} stands for a host of the job, which this file is to name", quoted(first));
        }
        read_open_mpi_hosts(lines, runs);
    }
    return runs;
}
} // namespace

Role host_role() {
    return {"host",
            "hostname hostnames host nodename nodelist nodelistreason hostlist node nid cname hosts nids "
            "nodes hostfile allocation machines servers name",
            "id exec compute", 0, Role::Need::any_name};
}

bool needs_hostfile_mark(std::span<const std::string> hosts) {
    if (std::ranges::all_of(hosts, [](const std::string& host) { return to_integer(host).has_value(); })) {
        return false;
    }
    const bool has_numbered = std::ranges::any_of(hosts, has_digit);
    return std::ranges::any_of(hosts, [&](const std::string& host) {
        return to_real(host) || has_capital(host) ||
               (!has_digit(host) && (has_numbered || host_role().match(host)));
    });
}

HostRuns parse_allocation_file(const TextFile& text, const TableOptions& options, HostsOf use) {
    const TextFile file = without_c_comments(text);
    LineReader lines(file), last(file);
    if (!lines.next_row()) {
        return {};
    }
    last.last_row();
    if (is_charm_line(lines) && is_charm_line(last)) {
        return read_charm_nodelist(file);
    }
    if (is_grid_engine_line(lines) && options["host"].empty()) {
        return read_grid_engine_hostfile(file);
    }
    const bool is_marked = file.text().starts_with(hostfile_mark.substr(0, hostfile_mark.find(':') + 1));
    Table table(
        file, options,
        with_task_roles({host_role(), {"slots", "slots ppn count ranks tasks np procs", "n num slot"}}));
    const Cells stems = stems_in(table.lines());
    // "Compute nodes" above "n1 n2" names no columns.
    const bool is_list =
        delimiter_of(table.lines().line()) == ' ' &&
        (table.lines().line().find('=') != std::string_view::npos ||
         (stems.size() > 1 && !stems[0].empty() && std::ranges::count(stems, stems[0]) == std::ssize(stems)));
    const bool is_picked = options.choices.contains(options.spelling("host")) || !options["slots"].empty() ||
                           options["header"] == "yes";
    const bool is_table =
        table.has_row() && !is_marked && (is_picked || (table.header().size() > 1 && !is_list));
    HostRuns runs = is_table
                        ? read_host_table(table, use)
                        : read_host_lists(table, lines, last, is_marked || options["header"] == "no", use);
    table.report();
    return runs;
}

std::vector<HostMention> read_allocation_file(const TextFile& file, const TableOptions& options,
                                              HostsOf use) {
    std::vector<HostMention> mentions = parse_allocation_file(file, options, use).mentions();
    if (mentions.empty()) {
        fail("{}:1: no hosts in this file, or none with a slot", file.name());
    }
    return mentions;
}

std::vector<HostMention> read_allocation_file(const std::filesystem::path& path) {
    TableOptions options;
    options.choices["header"] = "no";
    return read_allocation_file(TextFile(path), options);
}
} // namespace topomgr
