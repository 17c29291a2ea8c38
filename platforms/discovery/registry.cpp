#include "platforms/discovery/registry.hpp"

#include "platforms/descriptions/cray/cray_files.hpp"
#include "platforms/descriptions/cray/presets.hpp"
#include "platforms/descriptions/infiniband/infiniband.hpp"
#include "platforms/descriptions/presets/presets.hpp"
#include "platforms/descriptions/saved/machine_file.hpp"
#include "platforms/descriptions/slurm/slurm.hpp"
#include "platforms/discovery/added_networks.hpp"
#include "platforms/discovery/large_readers.hpp"
#include "platforms/networks/dragonfly/dragonfly.hpp"
#include "platforms/networks/fabric/fabric.hpp"
#include "platforms/networks/fabric/rails.hpp"
#include "platforms/networks/fat_tree/fat_tree.hpp"
#include "platforms/networks/gemini/gemini.hpp"
#include "platforms/networks/torus/torus.hpp"
#include "topomgr/support/limits.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
using Text = std::string_view;
using Given = const Settings&;
using File = const TextFile&;

/// The spec that turns discovery off.
constexpr Text one_switch = "switch:";
constexpr Text preset = "preset:";

/// Its functions take what follows the prefix.
struct Platform {
    Text prefix;
    std::shared_ptr<const Network> (*make)(Text);
    /// For the specs, if any, that are made of the job's hosts.
    std::optional<NodeListing> (*list)(Text, std::span<const std::string> hosts) = nullptr;
};

constexpr auto platforms = std::to_array<Platform>({
    {"torus:", make_torus},
    {"mesh:", make_mesh},
    {"gemini:", make_gemini},
    {"fattree:", make_fat_tree},
    {"tree:", make_weighted_tree},
    {"dragonfly:", make_dragonfly, list_cray_preset},
});

struct FileFormat {
    bool (*has_line)(Text);
    MachinePlan (*read)(File, Given);
};

constexpr auto file_formats = std::to_array<FileFormat>({
    {is_slurm_conf_line, [](File file, Given given) { return read_slurm_conf(file, given.environment()); }},
    {is_slurm_yaml_line,
     [](File file, Given given) {
         return topomgr_private_large_readers(file)->slurm_yaml(file, given["topology"]);
     }},
    {is_ibnetdiscover_line, [](File file, Given) { return MachinePlan{read_ibnetdiscover(file)}; }},
    {is_rtr_line, [](File file, Given) { return MachinePlan{read_rtr_links(file)}; }},
    {is_xtdb2proc_line, [](File file, Given) { return MachinePlan{read_xtdb2proc(file)}; }},
    {is_place_table_line,
     [](File file, Given given) {
         return MachinePlan{topomgr_private_large_readers(file)->place_table(file, {given, "machine"})};
     }},
});

const AddedNetwork* added_network_of(Text spec) {
    const std::string lowered = lower_case(trim(spec));
    const AddedNetwork* added = lowered.find(':') != Text::npos ? latest_added_network() : nullptr;
    while (added != nullptr && !lowered.starts_with(added->prefix)) {
        added = added->earlier;
    }
    return added;
}

std::shared_ptr<const Network> make_added_network(Text spec) {
    const AddedNetwork& added = *added_network_of(spec);
    auto network = added.make(spec.substr(added.prefix.size()));
    if (network == nullptr || network->node_count() < 1 || network->axes().empty() ||
        std::ssize(network->axes()) > limits::axes) {
        fail("a registered network needs a node, and 1 to {} axes", limits::axes);
    }
    return network;
}

/// Stands for every network that is not built in, so its function takes the whole spec.
constexpr Platform added_platform{"", make_added_network};

const Platform* platform_of(Text spec) {
    const std::string lowered = lower_case(trim(spec));
    const auto* found = std::ranges::find_if(
        platforms, [&](const Platform& platform) { return lowered.starts_with(platform.prefix); });
    return found != platforms.end() ? found : added_network_of(spec) != nullptr ? &added_platform : nullptr;
}

/// Calls action(platform, what follows its prefix), and blames errors on the spec.
template <class Action>
auto with_platform(Text spec, const Action& action) {
    const Platform* const platform = platform_of(spec);
    if (platform == nullptr) {
        std::string known;
        for (const Platform& each : platforms) {
            known.append(" ").append(each.prefix);
        }
        for (const AddedNetwork* added = latest_added_network(); added != nullptr; added = added->earlier) {
            known.append(" ").append(added->prefix);
        }
        fail("unknown machine {}; there is no such file, and a spec starts with one of{} preset:",
             quoted(spec), known);
    }
    spec = trim(spec);
    return in_context("machine " + quoted(spec),
                      [&] { return action(*platform, spec.substr(platform->prefix.size())); });
}

std::shared_ptr<const Network> make_regular_network(Text spec) {
    return with_platform(spec, [](const Platform& platform, Text text) { return platform.make(text); });
}

void list_site_table(NodeListing* listing, Given settings) {
    const auto grid =
        listing != nullptr && listing->nodes.empty() ? make_regular_network(listing->spec) : nullptr;
    if (grid == nullptr || grid->shape() != NetworkShape::grid) {
        fail("--coordinates needs a torus:, mesh: or gemini: machine, which says how long each axis is");
    }
    if (Spec(listing->spec).text("service")) {
        fail("with --coordinates, mark service nodes in the table and not with service=");
    }
    const TextFile file(settings["coordinates"]);
    listing->nodes = topomgr_private_large_readers(file)->site_table(file, {settings, "coordinates"},
                                                                     grid->axes(), grid->kind() == "gemini");
}
} // namespace

void register_network(Text name, MakeNetwork make) {
    if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != Text::npos ||
        !make) {
        fail("cannot register {}: a network needs a function, and a name of a-z, 0-9 and hyphens",
             quoted(name));
    }
    const std::string prefix = std::string(name) + ':';
    if (prefix == one_switch || prefix == preset ||
        std::ranges::count(platforms, prefix, &Platform::prefix) > 0) {
        fail("cannot register {}: that network is built in", quoted(name));
    }
    add_network(prefix, std::move(make));
}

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
    if (lower_case(machine).starts_with(preset)) {
        return in_context("machine " + quoted(machine),
                          [&] { return plan_preset(machine.substr(preset.size())); });
    }
    auto listing = with_platform(machine, [&](const Platform& platform, Text text) {
        return platform.list != nullptr ? platform.list(text, hosts) : std::nullopt;
    });
    return {listing ? std::move(*listing) : NodeListing{std::string(machine), {}, {}, {}}};
}

MachinePlan plan_machine_file(File file, Given settings) {
    if (is_machine_file(file)) {
        return read_machine_file(file);
    }
    for (LineReader lines(file); lines.next();) {
        for (const FileFormat& format : file_formats) {
            if (!trim(lines.line()).starts_with('#') && format.has_line(lines.line())) {
                return format.read(file, settings);
            }
        }
    }
    fail("{}:1: not a machine; expected Slurm's topology, the output of ibnetdiscover, rtr or xtdb2proc, a "
         "table of xnames, or a file from topomgr save. A table of torus coordinates goes with --coordinates",
         file.name());
}

void refine_plan(MachinePlan& plan, const Settings& settings) {
    auto* const wiring = std::get_if<Wiring>(&plan.network);
    if (settings.has("coordinates")) {
        list_site_table(std::get_if<NodeListing>(&plan.network), settings);
    }
    if (settings.has("routes")) {
        if (wiring == nullptr || wiring->kind != "infiniband") {
            fail("--routes needs an InfiniBand machine: the output of ibnetdiscover");
        }
        read_forwarding_tables(settings["routes"], *wiring);
    }
    if (settings.has("rails")) {
        if (wiring == nullptr) {
            fail("--rails needs a machine with adapters or leaf switches, from Slurm or ibnetdiscover");
        }
        in_context("--rails", [&] { select_rails(*wiring, settings["rails"]); });
    } else if (wiring != nullptr && (wiring->kind == "slurm" || wiring->kind == "infiniband") &&
               std::ranges::count(wiring->facts, "rails", &Fact::name) == 0) {
        leave_out_storage_rails(*wiring);
    }
}

std::shared_ptr<const Network> build_network(const std::shared_ptr<const MachinePlan>& plan,
                                             std::span<const std::string> hosts) {
    if (const auto* const wiring = std::get_if<Wiring>(&plan->network)) {
        return make_fabric(std::shared_ptr<const Wiring>(plan, wiring));
    }
    const auto* const listing = std::get_if<NodeListing>(&plan->network);
    if (listing == nullptr) {
        return make_single_switch(hosts.empty() ? plan->job_hosts : hosts);
    }
    const auto regular = make_regular_network(listing->spec);
    return listing->nodes.empty() ? regular : with_listed_nodes(regular, {plan, listing});
}
} // namespace topomgr
