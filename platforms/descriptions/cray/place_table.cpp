#include "platforms/descriptions/cray/aries.hpp"
#include "platforms/descriptions/cray/cray_files.hpp"
#include "platforms/descriptions/cray/slingshot.hpp"
#include "topomgr/support/names.hpp"

#include <cctype>
#include <set>

namespace topomgr {
namespace {
using slingshot::is_xname;

/// Whether the row is too unlike a node's, even a damaged one's, to be anything but a title or a header.
bool is_title(const std::vector<std::string_view>& fields) {
    const std::string start = lower_case(fields.back().substr(0, 2));
    return start.size() < 2 || (start[0] != 'x' && start[0] != 'c') ||
           std::isdigit(static_cast<unsigned char>(start[1])) == 0;
}
} // namespace

bool is_place_table_line(std::string_view line) {
    std::vector<std::string_view> fields;
    split_fields(line, fields);
    return !fields.empty() && fields.size() <= 2 && (is_xname(fields.back()) || Cname::parse(fields.back()));
}

NodeListing read_place_table(const TextFile& file) {
    std::vector<PlacedHost> hosts;
    std::set<std::pair<std::string_view, std::string_view>> seen;
    for (LineReader lines(file); lines.next_row();) {
        const std::string_view place = lines.fields().back();
        const auto cname = Cname::parse(place);
        if (hosts.empty() && is_title(lines.fields())) {
            continue;
        }
        std::string_view host = lines.fields().front();
        host.remove_suffix(host.ends_with(':') ? 1 : 0); // as pdsh and clush label their lines
        const bool on_slingshot =
            hosts.empty() ? lower_case(place).starts_with('x') : is_xname(hosts.front().place);
        if (lines.fields().size() > 2 || !is_host_name(host) ||
            !(on_slingshot ? is_xname(place) : cname && aries::has_place(*cname))) {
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
    }
    if (hosts.empty()) {
        fail("{}:1: no xnames or cnames in this file", file.name());
    }
    return is_xname(hosts.front().place) ? slingshot::list_hosts(hosts) : aries::list_hosts(hosts);
}
} // namespace topomgr
