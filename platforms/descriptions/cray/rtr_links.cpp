#include "platforms/descriptions/cray/aries.hpp"
#include "platforms/descriptions/cray/cray_files.hpp"
#include "topomgr/support/words.hpp"

#include <array>
#include <charconv>
#include <map>
#include <set>

namespace topomgr {
namespace {
constexpr std::array<std::string_view, 3> colours{"green", "black", "blue"};
constexpr int routers_per_group = aries::chassis * aries::slots;

/// One end of a link: c0-0c0s6a0l10(0:0:6)
struct Tile {
    /// "c0-0c0s6"
    std::string_view blade;
    /// As nids count them.
    int router = 0;

    static std::optional<Tile> parse(std::string_view text) {
        const std::size_t chip = text.find('a');
        const std::size_t open = text.find('(');
        if (!text.starts_with('c') || open == text.npos || chip > open || !text.ends_with(')')) {
            return std::nullopt;
        }
        constexpr std::array extents{4096, aries::chassis, aries::slots};
        Tile tile{text.substr(0, chip)};
        const char* at = text.data() + open;
        for (const int extent : extents) {
            int position = -1;
            at = *at == ')' ? at : std::from_chars(at + 1, &text.back(), position).ptr;
            if (position < 0 || position >= extent) {
                return std::nullopt;
            }
            tile.router = tile.router * extent + position;
        }
        return at == &text.back() ? std::optional(tile) : std::nullopt;
    }
};

struct Dump {
    struct Bundle {
        std::size_t colour = 0;
        /// As listed from the lower router, and from the higher.
        std::array<int, 2> links{};
    };
    /// By router number; empty for one that is absent.
    std::vector<std::string> blades;
    /// By the lower router and the higher.
    std::map<std::pair<int, int>, Bundle> bundles;
    std::array<std::int64_t, colours.size()> connected_tiles{};
    std::int64_t unused_tiles = 0;

    int router_of(const LineReader& lines, std::string_view word) {
        const auto tile = Tile::parse(word);
        if (!tile) {
            lines.fail("expected an Aries tile such as c0-0c0s6a0l10(0:0:6), found {}", quoted(word));
        }
        blades.resize(std::max<std::size_t>(blades.size(), tile->router + 1));
        std::string& known = blades[tile->router];
        if (known.empty() ? !Cname::parse(std::string(tile->blade) + "n0") : known != tile->blade) {
            lines.fail("{} is no blade, or has the coordinates of another", quoted(word));
        }
        known = tile->blade;
        return tile->router;
    }

    void read(const LineReader& lines) {
        const std::string line = lower_case(lines.line());
        std::string_view rest = line;
        const std::string_view first = take_word(rest);
        if (first.empty() || first.starts_with('#') || (blades.empty() && !is_rtr_line(lines.line()))) {
            return;
        }
        const int from = router_of(lines, first);
        const std::size_t colour = std::ranges::find(colours, take_word(rest)) - colours.begin();
        if (take_word(rest) != "->") {
            lines.fail("expected a tile, its colour, '->' and the far end");
        }
        const std::string_view far = take_word(rest);
        if (far == "unused" || far == "processor") {
            unused_tiles += far == "unused" ? 1 : 0;
            return;
        }
        if (colour == colours.size()) {
            lines.fail("a link is green, black or blue");
        }
        const int to = router_of(lines, far);
        Bundle& bundle = bundles[std::minmax(from, to)];
        bundle.colour = colour;
        ++bundle.links[from < to ? 0 : 1];
        ++connected_tiles[colour];
    }
};
} // namespace

bool is_rtr_line(std::string_view line) {
    return line.find("->") != line.npos && Tile::parse(lower_case(take_word(line)));
}

Wiring read_rtr_links(const TextFile& file) {
    Dump dump;
    for (LineReader lines(file); lines.next();) {
        dump.read(lines);
    }
    Wiring wiring;
    wiring.kind = "dragonfly";
    wiring.axes = {{"group", static_cast<int>(dump.blades.size() - 1) / routers_per_group + 1, false},
                   {"chassis", aries::chassis, false},
                   {"router", aries::slots, false}};
    wiring.counts_host_links = false;
    wiring.spreads_traffic = true;
    wiring.assumptions = {"every router has 4 compute nodes, with the nids that their places imply"};
    std::vector<int> switch_of(dump.blades.size());
    std::set<int> groups;
    for (int router = 0; router < std::ssize(dump.blades); ++router) {
        if (dump.blades[router].empty()) {
            continue;
        }
        switch_of[router] = static_cast<int>(wiring.switches.size());
        wiring.switches.push_back({fmt::format("{}a0", dump.blades[router])});
        groups.insert(router / routers_per_group);
        for (int port = 0; port < aries::nodes_per_router; ++port) {
            SiteNode node = aries::node_of_nid(router * aries::nodes_per_router + port);
            wiring.hosts.push_back({std::move(node.name),
                                    {{switch_of[router]}},
                                    fmt::format("{}n{}", dump.blades[router], port),
                                    std::move(node.coordinates)});
        }
    }
    std::int64_t one_sided = 0;
    for (const auto& [ends, bundle] : dump.bundles) {
        const double each = colours[bundle.colour] == "blue" ? aries::global_link : aries::local_link;
        Wiring::Speed speed;
        speed.bandwidth = std::max(bundle.links[0], bundle.links[1]) * each * gigabytes_per_second;
        speed.medium = colours[bundle.colour];
        wiring.cables.push_back({switch_of[ends.first], switch_of[ends.second], std::move(speed)});
        one_sided += std::abs(bundle.links[0] - bundle.links[1]);
    }
    if (one_sided > 0) {
        wiring.assumptions.push_back(
            fmt::format("{} links are listed from one end only, so the file may be incomplete", one_sided));
    }
    wiring.facts = {{"groups", std::ssize(groups)}, {"unused_tiles", dump.unused_tiles}};
    for (std::size_t colour = 0; colour < colours.size(); ++colour) {
        wiring.facts.push_back({fmt::format("{}_tiles", colours[colour]), dump.connected_tiles[colour]});
    }
    return wiring;
}
} // namespace topomgr
