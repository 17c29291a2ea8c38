#include "platforms/descriptions/cray/aries.hpp"
#include "platforms/descriptions/cray/cray_files.hpp"
#include "platforms/descriptions/cray/slingshot.hpp"
#include "topomgr/support/names.hpp"

#include <algorithm>
#include <set>

namespace topomgr {
namespace {
using slingshot::is_xname;

bool is_place(std::string_view word) {
    return is_xname(word) || Cname::parse(word);
}

/// Whether the word is too unlike a place, even a damaged one, to be anything but part of a title.
bool is_title_word(std::string_view word) {
    return word.size() < 2 || !is_among(lower_case(word.substr(0, 1)), "x c") ||
           !has_digit(word.substr(1, 1));
}
} // namespace

bool is_place_table_line(std::string_view line) {
    Cells fields;
    split_fields(line, fields);
    // With three more columns, a cname's row is of a site table.
    return std::ranges::any_of(
        fields, [&](auto word) { return fields.size() <= 3 ? is_place(word) : lower_case(word) == "xname"; });
}

NodeListing read_place_table(const TextFile& file, const TableOptions& options) {
    std::vector<PlacedHost> hosts;
    std::set<std::pair<std::string_view, std::string_view>> seen;
    const auto add = [&](const LineReader& lines, std::string_view host, std::string_view place) {
        const auto cname = Cname::parse(place);
        host.remove_suffix(host.ends_with(':') ? 1 : 0); // as pdsh and clush label their lines
        const bool on_slingshot =
            hosts.empty() ? lower_case(place).starts_with('x') : is_xname(hosts.front().place);
        if (!is_host_name(host) || !(on_slingshot ? is_xname(place) : cname && aries::has_place(*cname))) {
            lines.fail("expected a host and its {}, found {}", on_slingshot ? "xname" : "Aries cname",
                       quoted(lines.line()));
        }
        if (const auto nid = parse_nid(host); cname && nid && !aries::fits(*cname, *nid)) {
            lines.fail("on an Aries network {} cannot be nid {}; for a Gemini, give --machine gemini:XxYxZ",
                       quoted(place), *nid);
        }
        if (seen.emplace(host, place).second) {
            hosts.push_back({std::string(host), std::string(place)});
        }
    };
    Table table(file, options,
                {{"xname", "xname cname location", "", 1, Role::Need::any_name},
                 {"host", "host hostname nodename node nid name", "name id", 0}});
    if (table.has_row() && (table.column("xname") || (table.width() > 2 && !is_title_word(table.cell(1))) ||
                            table.header().size() > 2)) {
        table.settle();
        const std::size_t place = *table.column("xname");
        if (!table.column("host") && !table.spare_columns().empty() && options["host"] != "none") {
            table.refuse("no column is named as the host");
        }
        table.for_each_row([&](std::size_t /*row*/) {
            add(table.lines(), table.cell(table.column("host").value_or(place)), table.cell(place));
        });
        table.report();
    } else {
        for (LineReader lines(file); lines.next_row();) {
            if (const Cells& fields = lines.fields();
                !hosts.empty() || !std::ranges::all_of(fields, is_title_word)) {
                add(lines, fields.size() <= 2 ? fields.front() : "", fields.back());
            }
        }
    }
    if (hosts.empty()) {
        fail("{}:1: no xnames or cnames in this file", file.name());
    }
    return is_xname(hosts.front().place) ? slingshot::list_hosts(hosts) : aries::list_hosts(hosts);
}
} // namespace topomgr
