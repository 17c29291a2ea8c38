#include "platforms/dragonfly/cray_dumps.hpp"
#include "platforms/dragonfly/cray_names.hpp"
#include "topomgr/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace topomgr {
namespace {
/// Empty for a node that has no coordinates.
std::optional<SiteNode> read_node(const LineReader& lines) {
    const auto text = [&](std::string_view key) {
        for (const std::string_view field : lines.fields()) {
            if (field.starts_with(key) && field.substr(key.size()).starts_with('=')) {
                return field.substr(key.size() + 1);
            }
        }
        lines.fail("this row has no {}; is it cut short?", key);
    };
    const auto number = [&](const char* key, std::int64_t high = UINT16_MAX) {
        return static_cast<int>(lines.whole_number(text(key), key, 0, high));
    };
    if (text("x_coord") == "null") {
        return std::nullopt;
    }
    const Cname place{number("cab_position"), number("cab_row"), number("cage"), number("slot"),
                      number("cpu")};
    return SiteNode{nid_host_name(number("processor_id", limits::nodes / 2)),
                    place.text(),
                    {number("x_coord"), number("y_coord"), number("z_coord")},
                    0,
                    text("processor_type").find("compute") != std::string_view::npos};
}
} // namespace

NodeListing list_cray_nodes(std::vector<SiteNode> nodes, std::vector<int> extents) {
    const auto nid = [](const SiteNode& node) { return *parse_nid(node.name); };
    const auto by_the_aries_rule = [&](const SiteNode& node) { return aries::node_of_nid(nid(node)); };
    std::ranges::stable_sort(nodes, {}, nid);
    if (std::ranges::all_of(nodes, [&](const SiteNode& node) {
            return by_the_aries_rule(node).coordinates == node.coordinates;
        })) {
        for (SiteNode& node : nodes) {
            node.port = by_the_aries_rule(node).port;
        }
        return aries::listing(std::move(nodes));
    }
    extents.resize(3, 1);
    std::map<std::vector<int>, int> nodes_on;
    bool shares_routers = false;
    for (const SiteNode& node : nodes) {
        shares_routers |= ++nodes_on[node.coordinates] > 1;
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            extents[axis] = std::max(extents[axis], node.coordinates[axis] + 1);
        }
    }
    for (SiteNode& node : nodes) {
        node.port = shares_routers ? nid(node) % 2 : 0;
    }
    return {fmt::format("{}:{}", shares_routers ? "gemini" : "torus", fmt::join(extents, "x")),
            std::move(nodes),
            {"every axis wraps, at the highest coordinate that a node has", "routes go X, then Y, then Z"},
            {}};
}

bool is_xtdb2proc_line(std::string_view line) {
    return line.find("processor_id=") != line.npos && line.find("x_coord=") != line.npos;
}

NodeListing read_xtdb2proc(const TextFile& file) {
    std::vector<SiteNode> nodes;
    std::int64_t unplaced = 0;
    for (LineReader lines(file); lines.next_row();) {
        if (nodes.empty() && lines.line().find('=') == std::string_view::npos) {
            continue;
        }
        if (auto node = read_node(lines)) {
            nodes.push_back(std::move(*node));
        } else {
            ++unplaced;
        }
    }
    if (nodes.empty()) {
        fail("{}:1: no node in this file has coordinates", file.name());
    }
    NodeListing listing = list_cray_nodes(std::move(nodes));
    if (unplaced > 0) {
        listing.assumptions.push_back(fmt::format("{} nodes without coordinates are left out", unplaced));
    }
    return listing;
}
} // namespace topomgr
