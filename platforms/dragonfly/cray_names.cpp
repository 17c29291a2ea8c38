#include "platforms/dragonfly/cray_names.hpp"

#include "platforms/host_index.hpp"
#include "platforms/spec_names.hpp"
#include "topomgr/detail/checked.hpp"
#include "topomgr/detail/host_names.hpp"
#include "topomgr/detail/spec.hpp"
#include "topomgr/limits.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

namespace topomgr {
namespace {
/// x<cabinet>c<chassis>s<slot>b<board>n<node>
struct Xname {
    int cabinet = 0;
    int chassis = 0;
    int slot = 0;
    int board = 0;
    int node = 0;

    static std::optional<Xname> parse(std::string_view name) {
        const std::string lowered = lower_case(without_domain(name));
        std::string_view text = lowered;
        const auto field = [&](char letter, int& value, int most) {
            if (!text.starts_with(letter)) {
                return false;
            }
            const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), value);
            text.remove_prefix(end - text.data());
            return error == std::errc{} && value >= 0 && value <= most;
        };
        Xname x;
        const bool whole = field('x', x.cabinet, 9999) && field('c', x.chassis, 7) &&
                           field('s', x.slot, 127) && field('b', x.board, 7) && field('n', x.node, 7) &&
                           text.empty();
        return whole ? std::optional(x) : std::nullopt;
    }
};

bool is_aries_cname(const Cname& place) {
    constexpr int most_cabinets = 200;
    return place.cage < aries::cages && place.slot < aries::slots && place.node < aries::nodes_per_router &&
           place.column < most_cabinets && place.row < most_cabinets;
}

int nid_of(const Cname& place, int columns) {
    const int cabinet = place.row * columns + place.column;
    return ((cabinet * aries::cages + place.cage) * aries::slots + place.slot) * aries::nodes_per_router +
           place.node;
}

Cname cname_of(int nid, int columns) {
    const int blade = nid / aries::nodes_per_router;
    const int cabinet = blade / aries::slots / aries::cages;
    return {cabinet % columns, cabinet / columns, blade / aries::slots % aries::cages, blade % aries::slots,
            nid % aries::nodes_per_router};
}

std::vector<PlacedHost> named_by_place(std::span<const std::string> hosts) {
    if (hosts.empty()) {
        fail("this machine is made of the job's nodes, so name them with --hosts or --allocation");
    }
    std::vector<PlacedHost> placed;
    std::set<std::string_view> seen;
    for (const std::string& host : hosts) {
        if (seen.insert(host).second) {
            const auto nid = parse_nid(host);
            placed.push_back({nid ? nid_host_name(*nid) : host, host});
        }
    }
    return placed;
}

NodeListing list_aries_preset(Spec& spec, std::span<const std::string> hosts) {
    constexpr int most_groups = 1024;
    const auto count = [&](const char* key) {
        const auto text = spec.text(key);
        return text ? within_limit(parse_extents(*text).front(), most_groups, key) : 0;
    };
    const int groups = count("groups");
    const int columns = count("columns");
    spec.require_all_read();
    if (columns % 2 == 1) {
        fail("a group is two cabinets side by side, so columns must be even; found {}", columns);
    }
    std::vector<std::string> all(std::size_t(groups) * aries::nodes_per_group);
    for (int nid = 0; nid < std::ssize(all); ++nid) {
        all[nid] = nid_host_name(nid);
    }
    return list_aries_hosts(named_by_place(groups > 0 ? all : hosts), columns);
}
} // namespace

SiteNode aries::node_of_nid(int nid) {
    const int router = within_limit(nid, limits::nodes - nodes_per_group, "nodes") / nodes_per_router;
    return {nid_host_name(nid),
            "",
            {router / slots / chassis, router / slots % chassis, router % slots},
            nid % nodes_per_router};
}

bool aries::fits(const Cname& place, int nid) {
    if (!is_aries_cname(place)) {
        return false;
    }
    const int rest = nid - nid_of(place, 0);
    const int per_column = place.row * nodes_per_group / 2;
    return place.row == 0 ? rest == 0 : rest % per_column == 0 && rest / per_column > place.column;
}

NodeListing aries::listing(std::vector<SiteNode> nodes) {
    std::set<int> groups;
    for (const SiteNode& node : nodes) {
        groups.insert(node.coordinates[0]);
    }
    constexpr int links_between_chassis = 3;
    constexpr int global_ports = 10;
    return {fmt::format("dragonfly:{}x{}x{}x{},bandwidth={}x{}x{},global={}", *groups.rbegin() + 1, chassis,
                        slots, nodes_per_router, local_link, links_between_chassis * local_link, global_link,
                        global_ports),
            std::move(nodes),
            {"this is an Aries network with all its optical ports in use"},
            {{"groups", std::ssize(groups)}}};
}

bool is_xname(std::string_view text) {
    return Xname::parse(text).has_value();
}

NodeListing list_aries_hosts(std::span<const PlacedHost> hosts, int columns) {
    int widest = columns;
    bool has_nids = false;
    bool needs_columns = false;
    for (const PlacedHost& each : hosts) {
        const auto place = Cname::parse(without_domain(each.place));
        if (place ? !is_aries_cname(*place) : !parse_nid(without_domain(each.place))) {
            fail("{} is neither a nid nor the cname of an Aries node", quoted(each.place));
        }
        if (place && columns > 0 && place->column >= columns) {
            fail("{} is beyond the {} columns of cabinets", quoted(each.place), columns);
        }
        has_nids |= !place;
        needs_columns |= place && place->row > 0 && columns == 0;
        widest = std::max(widest, place ? place->column / 2 * 2 + 2 : 0);
    }
    if (needs_columns && has_nids) {
        fail("to mix cnames and nids, give the cabinets in a row with columns=");
    }
    std::vector<SiteNode> nodes;
    for (const PlacedHost& each : hosts) {
        const auto place = Cname::parse(without_domain(each.place));
        const int nid = place ? nid_of(*place, widest) : *parse_nid(without_domain(each.place));
        SiteNode& node = nodes.emplace_back(aries::node_of_nid(nid));
        node.location = place ? place->text() : columns > 0 ? cname_of(nid, columns).text() : "";
        if (columns == 0 || each.host != each.place) {
            node.name = each.host;
        }
    }
    NodeListing listing = aries::listing(std::move(nodes));
    if (needs_columns) {
        listing.assumptions.push_back(
            fmt::format("a row has {} cabinets, which decides the groups' numbers only (columns=)", widest));
    }
    return listing;
}

NodeListing list_slingshot_hosts(std::span<const PlacedHost> hosts) {
    constexpr int slots = 8;
    constexpr int boards = 2;
    std::vector<Xname> places;
    std::map<int, int> group_of_cabinet;
    std::set<int> racks;
    int per_board = 2;
    for (const PlacedHost& each : hosts) {
        const auto place = Xname::parse(each.place);
        if (!place) {
            fail("{} is not a node's xname, such as x1000c0s0b0n0", quoted(each.place));
        }
        places.push_back(*place);
        group_of_cabinet[place->cabinet] = 0;
        per_board = std::max(per_board, place->node + 1);
        if (place->slot >= slots || place->board >= boards) {
            racks.insert(place->cabinet);
        }
    }
    int groups = 0;
    for (auto& entry : group_of_cabinet) {
        entry.second = groups++;
    }
    NodeListing listing{
        fmt::format("dragonfly:{}x1x16x{},bandwidth=25,latency=350,global=16", groups, slots * per_board),
        {},
        {"each cabinet is one Slingshot group, numbered in order, with 16 global links on each switch",
         "the same board of a chassis's eight slots shares a switch"},
        {{"groups", groups}}};
    std::map<std::pair<int, int>, int> racked;
    for (std::size_t host = 0; host < hosts.size(); ++host) {
        const Xname& at = places[host];
        const bool in_rack = racks.contains(at.cabinet);
        listing.nodes.push_back(
            {hosts[host].host,
             std::string(without_domain(hosts[host].place)),
             {group_of_cabinet[at.cabinet], 0, boards * at.chassis + (in_rack ? 0 : at.board)},
             in_rack ? racked[{at.cabinet, at.chassis}]++ : at.slot * per_board + at.node});
    }
    if (!racks.empty()) {
        listing.assumptions.emplace_back("in racks that are not Cray EX cabinets, all nodes share a switch");
    }
    return listing;
}

std::optional<NodeListing> list_cray_preset(std::string_view text, std::span<const std::string> hosts) {
    return in_context("machine " + quoted("dragonfly:" + std::string(text)),
                      [&]() -> std::optional<NodeListing> {
                          Spec spec(text);
                          if (lower_case(spec.shape()) == "aries") {
                              return list_aries_preset(spec, hosts);
                          }
                          if (lower_case(spec.shape()) == "slingshot") {
                              spec.require_all_read();
                              return list_slingshot_hosts(named_by_place(hosts));
                          }
                          return std::nullopt;
                      });
}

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
        if (hosts.empty() && !cname && !is_xname(place)) {
            continue; // a title or a header
        }
        std::string_view host = lines.fields().front();
        host.remove_suffix(host.ends_with(':') ? 1 : 0); // as pdsh and clush label their lines
        const bool on_slingshot = is_xname(hosts.empty() ? place : hosts.front().place);
        if (lines.fields().size() > 2 || !is_host_name(host) ||
            !(on_slingshot ? is_xname(place) : cname && is_aries_cname(*cname))) {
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
    return is_xname(hosts.front().place) ? list_slingshot_hosts(hosts) : list_aries_hosts(hosts);
}
} // namespace topomgr
