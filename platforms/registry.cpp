#include "platforms/registry.hpp"

#include "platforms/dragonfly/cray_dumps.hpp"
#include "platforms/dragonfly/cray_names.hpp"
#include "platforms/dragonfly/dragonfly.hpp"
#include "platforms/fabric/fabric.hpp"
#include "platforms/fat_tree/fat_tree.hpp"
#include "platforms/gemini/gemini.hpp"
#include "platforms/infiniband/infiniband.hpp"
#include "platforms/saved/machine_file.hpp"
#include "platforms/slurm/slurm.hpp"
#include "platforms/torus/torus.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
using Text = std::string_view;
using Name = const std::string&;
using File = const TextFile&;

constexpr Text dragonfly_prefix = "dragonfly:";
/// The spec that turns discovery off.
constexpr Text one_switch = "switch:";

struct Platform {
    Text prefix;
    bool takes_coordinates;
    std::shared_ptr<const Network> (*make)(Text, Name coordinates_file);
};

constexpr std::array<Platform, 6> platforms{{
    {"torus:", true, [](Text text, Name table) { return make_torus("torus", text, table); }},
    {"mesh:", true, [](Text text, Name table) { return make_torus("mesh", text, table); }},
    {"gemini:", true, [](Text text, Name table) { return make_gemini(text, table); }},
    {"fattree:", false, [](Text text, Name) { return make_fat_tree(text); }},
    {"tree:", false, [](Text text, Name) { return make_weighted_tree(text); }},
    {dragonfly_prefix, false, [](Text text, Name) { return make_dragonfly(text); }},
}};

struct FileFormat {
    bool (*has_line)(Text);
    MachinePlan (*read)(File, Name topology);
};

constexpr std::array<FileFormat, 6> file_formats{{
    {is_slurm_conf_line, [](File file, Name) { return read_slurm_conf(file); }},
    {is_slurm_yaml_line, read_slurm_yaml},
    {is_ibnetdiscover_line, [](File file, Name) { return MachinePlan{read_ibnetdiscover(file)}; }},
    {is_rtr_line, [](File file, Name) { return MachinePlan{read_rtr_links(file)}; }},
    {is_xtdb2proc_line, [](File file, Name) { return MachinePlan{read_xtdb2proc(file)}; }},
    {is_place_table_line, [](File file, Name) { return MachinePlan{read_place_table(file)}; }},
}};

const Platform* platform_of(Text spec) {
    const std::string lowered = lower_case(trim(spec));
    const auto* found = std::ranges::find_if(
        platforms, [&](const Platform& platform) { return lowered.starts_with(platform.prefix); });
    return found == platforms.end() ? nullptr : found;
}

[[noreturn]] void refuse_unknown_machine(Text machine) {
    std::string known;
    for (const Platform& platform : platforms) {
        known.append(" ").append(platform.prefix);
    }
    fail("unknown machine {}; there is no such file, and a spec starts with one of{}", quoted(machine),
         known);
}
} // namespace

bool is_machine_spec(Text machine) {
    std::error_code unreadable;
    return platform_of(machine) != nullptr ||
           (!machine.empty() && !std::filesystem::exists(machine, unreadable) && !unreadable);
}

MachinePlan plan_machine_spec(Text machine, std::span<const std::string> hosts) {
    machine = trim(machine);
    if (lower_case(machine) == one_switch) {
        return {FlatNetwork{}};
    }
    const Platform* platform = platform_of(machine);
    if (platform == nullptr) {
        refuse_unknown_machine(machine);
    }
    if (platform->prefix == dragonfly_prefix) {
        if (auto listing = list_cray_preset(machine.substr(dragonfly_prefix.size()), hosts)) {
            return {std::move(*listing)};
        }
    }
    return {NodeListing{std::string(machine), {}, {}, {}}};
}

MachinePlan plan_machine_file(File file, Name topology) {
    if (is_machine_file(file)) {
        return read_machine_file(file);
    }
    for (LineReader lines(file); lines.next();) {
        for (const FileFormat& format : file_formats) {
            if (!lines.line().starts_with('#') && format.has_line(lines.line())) {
                return format.read(file, topology);
            }
        }
    }
    fail("{}:1: not a machine; expected Slurm's topology, the output of ibnetdiscover, rtr or xtdb2proc, a "
         "table of xnames, or a file from topomgr save. A table of torus coordinates goes with --coordinates",
         file.name());
}

void refine_plan(MachinePlan& plan, const MachineOptions& options) {
    auto* const wiring = std::get_if<Wiring>(&plan.network);
    const auto* const listing = std::get_if<NodeListing>(&plan.network);
    const Platform* const platform = listing != nullptr ? platform_of(listing->spec) : nullptr;
    if (!options.coordinates.empty() &&
        (platform == nullptr || !platform->takes_coordinates || !listing->nodes.empty())) {
        fail("--coordinates needs a torus:, mesh: or gemini: machine, which says how long each axis is");
    }
    if (!options.routes.empty()) {
        if (wiring == nullptr || wiring->kind != "infiniband") {
            fail("--routes needs an InfiniBand machine: the output of ibnetdiscover");
        }
        read_forwarding_tables(options.routes, *wiring);
    }
    if (!options.rails.empty()) {
        if (wiring == nullptr) {
            fail("--rails needs a machine with adapters or leaf switches, from Slurm or ibnetdiscover");
        }
        in_context("--rails", [&] { select_rails(*wiring, options.rails); });
    }
}

std::shared_ptr<const Network> build_network(MachinePlan plan, Name coordinates_file,
                                             std::span<const std::string> hosts) {
    if (auto* const wiring = std::get_if<Wiring>(&plan.network)) {
        return make_fabric(std::move(*wiring));
    }
    auto* const listing = std::get_if<NodeListing>(&plan.network);
    if (listing == nullptr) {
        return make_single_switch(hosts.empty() ? plan.job_hosts : hosts);
    }
    const Platform* const platform = platform_of(listing->spec);
    if (platform == nullptr) {
        refuse_unknown_machine(listing->spec);
    }
    auto regular = platform->make(trim(listing->spec).substr(platform->prefix.size()), coordinates_file);
    return listing->nodes.empty() ? regular : with_listed_nodes(std::move(regular), std::move(*listing));
}
} // namespace topomgr
