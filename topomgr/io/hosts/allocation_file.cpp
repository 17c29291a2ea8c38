#include "topomgr/io/hosts/allocation_file.hpp"

#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/io/text/table.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
/// Each host of the list is mentioned `slots` times.
struct Entry {
    std::string list;
    /// 0 while none is given.
    std::int64_t slots = 0;
    std::int64_t line = 0;
};

struct Header {
    char delimiter;
    std::size_t width;
    std::size_t host;
    /// `width` if there is none.
    std::size_t slots;
};

std::optional<Header> parse_header(std::string_view line) {
    constexpr std::array host_names{"host",     "hostname",  "hostnames", "host_name", "host name",
                                    "nodename", "node_name", "node name", "nodelist",  "nodelist(reason)"};
    constexpr std::array place_names{"nid", "cname"};
    constexpr std::array plural_names{"hosts", "nids", "nodes"};
    constexpr std::array slot_names{"slots", "ppn"};
    const std::string lowered = lower_case(line);
    const char delimiter = delimiter_of(lowered);
    std::vector<std::string_view> cells;
    split_cells(lowered, delimiter, cells);
    const auto column = [&](const auto& names) {
        return std::size_t(std::ranges::find_first_of(cells, names) - cells.begin());
    };
    // Beside a column of names, "node" numbers them. Beside any other, a plural counts them, as in sinfo's
    // output.
    const std::size_t named =
        column(host_names) < cells.size() ? column(host_names) : column(std::array{"node"});
    const std::size_t host = std::min(named, column(place_names));
    const Header header{delimiter, cells.size(), host < cells.size() ? host : column(plural_names),
                        column(slot_names)};
    return header.host < header.width && !has_digit(line) ? std::optional(header) : std::nullopt;
}

/// Moves to the header, if there is one. "node" alone could be a host, so it counts only in the first row, or
/// below "sep=" or a title of several words.
std::optional<Header> find_header(LineReader& lines) {
    constexpr int most_title_rows = 4;
    std::optional<Header> found;
    bool below_title = true;
    LineReader ahead = lines;
    for (int row = 0; row <= most_title_rows && ahead.next_row() && !has_digit(ahead.fields().front());
         ++row) {
        const auto header = parse_header(ahead.line());
        if (header && (below_title || header->delimiter != ' ' || header->slots < header->width)) {
            found = header;
            lines = ahead;
            // A title such as "Hosts of the job" reads like a header, but a real one may follow.
            if (header->delimiter != ' ' || header->width == 1) {
                break;
            }
        }
        below_title = below_title && is_title(ahead);
    }
    return found;
}

std::int64_t slot_count(const LineReader& lines, std::string_view text) {
    return lines.whole_number(text, "a slot count", 1, limits::nodes);
}

Entry read_columns(const LineReader& lines, const Header& header) {
    std::vector<std::string_view> cells;
    split_cells(lines.line(), header.delimiter, cells);
    if (cells.size() > header.width || cells.size() <= header.host || cells[header.host].empty()) {
        lines.fail("expected a host in column {} of {}, found {}", header.host + 1, header.width,
                   quoted(lines.line()));
    }
    if (is_total(cells[header.host])) {
        lines.fail("this looks like a row of totals, and not a host; remove it");
    }
    cells.resize(header.width);
    return {std::string(cells[header.host]),
            header.slots < header.width ? slot_count(lines, cells[header.slots]) : 1};
}

/// Puts together again the fields that were split inside brackets, as in "n[1,3]".
std::vector<std::string> join_brackets(const std::vector<std::string_view>& fields) {
    std::vector<std::string> words;
    bool is_open = false;
    for (const std::string_view field : fields) {
        (is_open ? words.back().append(",") : words.emplace_back()).append(field);
        const std::size_t bracket = field.find_last_of("[]");
        is_open = bracket == field.npos ? is_open : field[bracket] == '[';
    }
    return words;
}

/// "n1:4" counts for that word alone, and "slots=4" for all the hosts since the last count.
std::vector<Entry> read_host_lists(const LineReader& lines) {
    const auto& fields = lines.fields();
    if (fields.size() > 1 && to_integer(fields[1]) && !to_integer(fields[0]) &&
        fields[0].find('[') == std::string_view::npos) {
        lines.fail("{0} could be a host or a count; write slots={1}, or a header such as 'host,slots'",
                   quoted(fields[1]), fields[1]);
    }
    std::vector<Entry> entries;
    for (const std::string& word : join_brackets(fields)) {
        const std::string key = lower_case(word.substr(0, word.find('=') + 1));
        const bool is_limit = key == "max_slots=" || key == "max-slots=";
        const std::size_t mark = word.find_first_of(":*");
        if (is_limit || key == "slots=" || key == "cpu=" || key == "count=") {
            if (entries.empty()) {
                lines.fail("slots without a host");
            }
            // As in Open MPI, the limit stands in for a count that is not given.
            if (!is_limit || entries.back().slots == 0) {
                entries.back().slots = slot_count(lines, word.substr(key.size()));
            }
        } else if (mark != word.npos && to_integer(word.substr(mark + 1))) {
            entries.push_back({word.substr(0, mark), slot_count(lines, word.substr(mark + 1))});
        } else if (entries.empty() || entries.back().slots > 0) {
            entries.push_back({word});
        } else {
            entries.back().list.append(",").append(word);
        }
    }
    return entries;
}

/// Without a header that picks the hosts' column, a data frame's row numbers would pass for hosts.
void require_no_row_numbers(LineReader lines, bool is_below_header) {
    std::vector<std::string_view> cells;
    const auto next_has_two_cells = [&] {
        const std::string_view line = lines.next_row() ? lines.line() : "";
        split_cells(line, delimiter_of(line), cells);
        return cells.size() == 2;
    };
    // R quotes them under a header of one column, and pandas leaves their name empty.
    const bool has_index =
        next_has_two_cells() &&
        (is_below_header ? lines.line().starts_with('"') : cells[0].empty() && next_has_two_cells());
    if (has_index && to_integer(cells[0])) {
        lines.fail("the first column looks like row numbers; save the file without them");
    }
}

struct Entries {
    std::vector<Entry> rows;
    std::int64_t mentions = 0;
};

Entries read_entries(const TextFile& file) {
    LineReader lines(file);
    const std::optional<Header> header = find_header(lines);
    if (!header || header->width == 1) {
        require_no_row_numbers(lines, header.has_value());
    }
    Entries entries;
    while (lines.next_row()) {
        for (Entry& entry : header && header->width > 1 ? std::vector{read_columns(lines, *header)}
                                                        : read_host_lists(lines)) {
            entry.slots = std::max<std::int64_t>(entry.slots, 1);
            entry.line = lines.number();
            in_context(lines.where(), [&] {
                const std::int64_t hosts = hostlist_size(entry.list);
                if (hosts == 0) {
                    fail("slots without a host");
                }
                entries.mentions =
                    within_limit(entries.mentions + entry.slots * hosts, limits::nodes, "hosts");
            });
            entries.rows.push_back(std::move(entry));
        }
    }
    if (entries.rows.empty()) {
        fail("{}:1: no hosts in this file", file.name());
    }
    return entries;
}
} // namespace

std::int64_t allocation_file_size(const TextFile& file) {
    return read_entries(file).mentions;
}

std::vector<HostMention> read_allocation_file(const std::filesystem::path& path) {
    return read_allocation_file(TextFile(path));
}

std::vector<HostMention> read_allocation_file(const TextFile& file) {
    const Entries entries = read_entries(file);
    std::vector<HostMention> mentions;
    mentions.reserve(entries.mentions);
    for (const Entry& entry : entries.rows) {
        for (const std::string& host : expand_hostlist(entry.list)) {
            mentions.insert(mentions.end(), entry.slots, {host, entry.line});
        }
    }
    return mentions;
}
} // namespace topomgr
