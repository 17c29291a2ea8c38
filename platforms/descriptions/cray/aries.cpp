#include "platforms/descriptions/cray/aries.hpp"

#include "platforms/networks/base/spec_names.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/limits.hpp"

#include <set>

namespace topomgr::aries {
namespace {
int nid_of(const Cname& place, int columns) {
    const int cabinet = place.row * columns + place.column;
    return ((cabinet * cages + place.cage) * slots + place.slot) * nodes_per_router + place.node;
}

Cname cname_of(int nid, int columns) {
    const int blade = nid / nodes_per_router;
    const int cabinet = blade / slots / cages;
    return {cabinet % columns, cabinet / columns, blade / slots % cages, blade % slots,
            nid % nodes_per_router};
}
} // namespace

bool has_place(const Cname& place) {
    constexpr int most_cabinets = 200;
    return place.cage < cages && place.slot < slots && place.node < nodes_per_router &&
           place.column < most_cabinets && place.row < most_cabinets;
}

SiteNode node_of_nid(int nid) {
    const int router = within_limit(nid, limits::nodes - nodes_per_group, "nodes") / nodes_per_router;
    return {nid_host_name(nid),
            "",
            {router / slots / chassis, router / slots % chassis, router % slots},
            nid % nodes_per_router};
}

bool fits(const Cname& place, int nid) {
    if (!has_place(place)) {
        return false;
    }
    const int rest = nid - nid_of(place, 0);
    const int per_column = place.row * nodes_per_group / 2;
    return place.row == 0 ? rest == 0 : rest % per_column == 0 && rest / per_column > place.column;
}

NodeListing listing(std::vector<SiteNode> nodes) {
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

NodeListing list_hosts(std::span<const PlacedHost> hosts, int columns) {
    int widest = columns;
    bool has_nids = false;
    bool needs_columns = false;
    for (const PlacedHost& each : hosts) {
        const auto place = Cname::parse(without_domain(each.place));
        if (place ? !has_place(*place) : !parse_nid(without_domain(each.place))) {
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
        SiteNode& node = nodes.emplace_back(node_of_nid(nid));
        node.location = place ? place->text() : columns > 0 ? cname_of(nid, columns).text() : "";
        if (columns == 0 || each.host != each.place) {
            node.name = each.host;
        }
    }
    NodeListing result = listing(std::move(nodes));
    if (needs_columns) {
        result.assumptions.push_back(
            fmt::format("a row has {} cabinets, which decides the groups' numbers only (columns=)", widest));
    }
    return result;
}
} // namespace topomgr::aries
