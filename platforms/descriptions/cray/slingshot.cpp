#include "platforms/descriptions/cray/slingshot.hpp"

#include "topomgr/support/fail.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/strings.hpp"

#include <charconv>
#include <map>
#include <set>

namespace topomgr::slingshot {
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
} // namespace

bool is_xname(std::string_view text) {
    return Xname::parse(text).has_value();
}

NodeListing list_hosts(std::span<const PlacedHost> hosts) {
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
} // namespace topomgr::slingshot
