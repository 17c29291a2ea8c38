#include "platforms/fat_tree/fat_tree.hpp"
#include "platforms/gemini/gemini.hpp"
#include "platforms/torus/torus.hpp"
#include "topomgr/detail/fail.hpp"
#include "topomgr/detail/strings.hpp"
#include "topomgr/machine_options.hpp"

#include <array>

namespace topomgr {
namespace {
using Text = std::string_view;
using Options = const MachineOptions&;

struct Platform {
    std::string_view prefix;
    bool takes_coordinates;
    std::shared_ptr<const Network> (*make)(Text, Options);
};

constexpr std::array<Platform, 5> platforms{{
    {"torus:", true,
     [](Text text, Options options) { return make_torus("torus", text, options.coordinates); }},
    {"mesh:", true, [](Text text, Options options) { return make_torus("mesh", text, options.coordinates); }},
    {"gemini:", true, [](Text text, Options options) { return make_gemini(text, options.coordinates); }},
    {"fattree:", false, [](Text text, Options) { return make_fat_tree(text); }},
    {"tree:", false, [](Text text, Options) { return make_weighted_tree(text); }},
}};

void refuse_coordinates(Options options) {
    if (!options.coordinates.empty()) {
        fail("--coordinates needs a torus:, mesh: or gemini: machine, which says how long each axis is");
    }
}
} // namespace

std::shared_ptr<const Network> make_network(Options options, std::span<const std::string> hosts) {
    if (options.machine.empty()) {
        refuse_coordinates(options);
        return make_single_switch(hosts);
    }
    const std::string_view machine = trim(options.machine);
    std::string known;
    for (const Platform& platform : platforms) {
        if (lower_case(machine).starts_with(platform.prefix)) {
            if (!platform.takes_coordinates) {
                refuse_coordinates(options);
            }
            return platform.make(machine.substr(platform.prefix.size()), options);
        }
        known.append(" ").append(platform.prefix);
    }
    fail("unknown machine {}; a spec starts with one of{}", quoted(machine), known);
}
} // namespace topomgr
