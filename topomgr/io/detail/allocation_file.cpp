#include "topomgr/io/detail/allocation_file.hpp"

#include "topomgr/detail/checked.hpp"
#include "topomgr/detail/strings.hpp"
#include "topomgr/io/detail/hostlist_size.hpp"
#include "topomgr/io/detail/table.hpp"
#include "topomgr/io/hostlist.hpp"
#include "topomgr/limits.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
/// One row of the file: each host of the list is mentioned `slots` times.
struct Entry {
    std::string list;
    std::int64_t slots = 1;
};

struct Header {
    char delimiter;
    std::size_t width;
    std::size_t host;
    /// `width` if there is none.
    std::size_t slots;
};

std::optional<Header> parse_header(std::string_view line) {
    constexpr std::array host_names{"host", "hosts", "hostname", "nid",  "nids",
                                    "node", "nodes", "nodelist", "cname"};
    constexpr std::array slot_names{"slots", "ppn"};
    const std::string lowered = lower_case(line);
    const char delimiter = delimiter_of(lowered);
    std::vector<std::string_view> cells;
    split_cells(lowered, delimiter, cells);
    const Header header{delimiter, cells.size(),
                        std::size_t(std::ranges::find_first_of(cells, host_names) - cells.begin()),
                        std::size_t(std::ranges::find_first_of(cells, slot_names) - cells.begin())};
    const bool has_digits = line.find_first_of("0123456789") != std::string_view::npos;
    return header.host < header.width && !has_digits ? std::optional(header) : std::nullopt;
}

/// Moves to the header, if there is one. It is the first row, or follows "sep=" or a title and a blank row.
std::optional<Header> find_header(LineReader& lines) {
    LineReader first = lines;
    if (!first.next_row()) {
        return std::nullopt;
    }
    LineReader second = first;
    const bool titled =
        second.next_row() && (first.line().starts_with("sep=") ||
                              (first.fields().size() > 1 && second.number() > first.number() + 1));
    for (const LineReader& candidate : {titled ? second : first, first}) {
        if (const auto header = parse_header(candidate.line())) {
            lines = candidate;
            return header;
        }
    }
    return std::nullopt;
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
    cells.resize(header.width);
    return {std::string(cells[header.host]),
            header.slots < header.width ? slot_count(lines, cells[header.slots]) : 1};
}

Entry read_host_lists(const LineReader& lines) {
    Entry entry;
    for (const std::string_view field : lines.fields()) {
        const std::string key = lower_case(field.substr(0, field.find('=') + 1));
        if (key == "slots=") {
            entry.slots = slot_count(lines, field.substr(key.size()));
        } else if (key != "max_slots=" && key != "max-slots=") {
            entry.list.append(entry.list.empty() ? "" : ",").append(field);
        }
    }
    const std::size_t mark = entry.list.find_first_of(":*");
    if (lines.fields().size() == 1 && mark != std::string::npos && to_integer(entry.list.substr(mark + 1))) {
        entry = {entry.list.substr(0, mark), slot_count(lines, entry.list.substr(mark + 1))};
    }
    return entry;
}
} // namespace

std::vector<HostMention> read_allocation_file(const std::filesystem::path& path) {
    const TextFile file(path);
    LineReader lines(file);
    const std::optional<Header> header = find_header(lines);
    std::vector<std::pair<Entry, std::int64_t>> entries_and_lines;
    std::int64_t total = 0;
    while (lines.next_row()) {
        Entry entry = header && header->width > 1 ? read_columns(lines, *header) : read_host_lists(lines);
        in_context(lines.where(), [&] {
            const std::int64_t hosts = hostlist_size(entry.list);
            if (hosts == 0) {
                fail("slots without a host");
            }
            total = within_limit(total + entry.slots * hosts, limits::nodes, "hosts");
        });
        entries_and_lines.emplace_back(std::move(entry), lines.number());
    }
    if (total == 0) {
        fail("{}:1: no hosts in this file", file.name());
    }
    std::vector<HostMention> mentions;
    mentions.reserve(total);
    for (const auto& [entry, line] : entries_and_lines) {
        for (const std::string& host : expand_hostlist(entry.list)) {
            mentions.insert(mentions.end(), entry.slots, {host, line});
        }
    }
    return mentions;
}
} // namespace topomgr
