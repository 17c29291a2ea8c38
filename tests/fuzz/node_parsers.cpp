#include "platforms/launch/rank_variables.hpp"
#include "platforms/launch/slot_setup.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "platforms/node/devices/visibility.hpp"
#include "platforms/node/layout/hwloc/synthetic.hpp"
#include "platforms/node/layout/hwloc/xml_reader.hpp"
#include "platforms/node/layout/layout_check.hpp"
#include "platforms/node/layout/layout_source.hpp"
#include "tests/fuzz/parser.hpp"
#include "topomgr/device_inventory.hpp"
#include "topomgr/job.hpp"
#include "topomgr/job/options.hpp"
#include "topomgr/scoring/path.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <list>
#include <stdexcept>

namespace topomgr::fuzz {
namespace {
/// Larger nodes are read but not used, which would only slow the search.
constexpr std::size_t most_parts = 24;
constexpr int ranks_per_node = 3;

/// What a reader accepted must pass the checks on a layout from outside.
void require_sound(const NodeLayout& layout) try { check_layout(layout); } catch (const InputError& error) {
    throw std::logic_error(error.what());
}

bool is_small(const NodeLayout& layout) {
    return layout.cores.size() <= most_parts && layout.dies.size() <= most_parts &&
           layout.devices.size() <= most_parts;
}

/// Binds three ranks on each of two such nodes, and takes paths from them to every device.
void use(const NodeLayout& layout, const NodeOptions& options) {
    static const Allocation two_nodes = [] {
        JobOptions job;
        job.machine = "mesh:2";
        job.ppn = std::to_string(ranks_per_node);
        return make_allocation(job);
    }();
    const auto node = std::make_shared<const BoundNode>(
        bind_slots(std::make_shared<NodeLayout>(layout), ranks_per_node, options));
    const TopoManager job(two_nodes.with_insides({node, node}));
    for (int place = 0; place < ranks_per_node; ++place) {
        setup_of_slot(*node, place, BindingPolicy(settings_from(Environment())), {});
        static_cast<void>(node->nic_hops(place));
    }
    const TimeModel model(job.allocation().network());
    Paths paths(job, model);
    paths.between(0, 2, 1);
    paths.between(1, 5, 1);
    std::string previous = "2";
    for (int device = 0; device < std::ssize(layout.devices); ++device) {
        connection_name(layout, 0, device);
        const std::string& id = layout.devices[device].id;
        if (layout.find_device(id) && id.find('/') == id.npos) {
            paths.between(previous, "0/" + id, 1);
            paths.between("1/" + id, "0", 1);
            previous = "0/" + id;
        }
    }
}

void use_every_way(const NodeLayout& layout) {
    if (!is_small(layout)) {
        return;
    }
    NodeOptions options;
    options.share_cores = "yes";
    const auto is_usable = [&](const Device& device) {
        return device.is_accelerator() && device.visible_as && device.kind == layout.devices.front().kind;
    };
    const auto gpus = std::count_if(layout.devices.begin(), layout.devices.end(), is_usable);
    options.gpus_per_rank = std::to_string(std::min<std::ptrdiff_t>(gpus, 2));
    options.binding = gpus == 0 ? "spread" : "";
    visible_accelerators(layout);
    use(layout, options);
}

void read_hwloc(const Input& input) {
    NodeLayout layout = read_hwloc_xml(input.text, "input", input.text.size() % 2 == 0);
    complete_layout(layout, {});
    require_sound(layout);
    use_every_way(layout);
}

void read_serialized(const Input& input) {
    const NodeLayout layout = deserialize_node_layout(input.text);
    if (const std::string text = serialize(layout); serialize(deserialize_node_layout(text)) != text) {
        throw std::logic_error("serializing changed the layout");
    }
    use_every_way(layout);
}

/// Two packages, each with a GPU of every vendor, a Xeon Phi and a NIC.
NodeLayout mixed_node() {
    NodeLayout layout = synthetic_layout("pack:2 [numa] core:4 pu:2");
    for (std::uint32_t index = 0; index < 12; ++index) {
        constexpr std::array vendors{Vendor::nvidia, Vendor::amd,   Vendor::intel,
                                     Vendor::intel,  Vendor::intel, Vendor::other};
        Device& device = layout.devices.emplace_back();
        const std::uint32_t kind = index / 2;
        device.vendor = vendors.at(kind);
        device.kind = kind < 4 ? DeviceKind::gpu : kind == 4 ? DeviceKind::coprocessor : DeviceKind::nic;
        device.product = kind == 4 ? 0x2250 : 1;
        device.partition = kind == 2 ? std::optional<int>(index % 2) : std::nullopt;
        device.pci = PciAddress{0, kind == 2 ? 4 : index, 0, 0};
        device.id = device.uuid = fmt::format("GPU-ab{}", index);
        device.dies = {static_cast<int>(index % 2)};
    }
    return layout;
}

/// Each line is NAME=VALUE for a node option or a variable. The layout is synthetic, or else mixed_node().
void read_settings(const Input& input) {
    Environment environment;
    JobOptions options;
    for (const std::string_view line : split(input.text, '\n')) {
        const std::size_t equals = line.find('=');
        const std::string name(equals == line.npos ? "" : line.substr(0, equals));
        environment.set(name, std::string(line.substr(equals + 1)));
        for (const Option& option : option_table()) {
            if (option.group == OptionGroup::node && option.name == name) {
                options.set(name, environment[name]);
            }
        }
    }
    LayoutRequest request(settings_from(options));
    request.environment = environment;
    static const NodeLayout mixed = mixed_node();
    NodeLayout layout = options.node_layout.empty() ? mixed : synthetic_layout(options.node_layout);
    launched_rank(environment);
    add_named_mig_slices(layout, environment);
    complete_layout(layout, request);
    if (is_small(layout)) {
        require_sound(layout);
        use(layout, options);
    }
}

const Registration node_parsers{
    {"hwloc-xml", read_hwloc}, {"node-layout", read_serialized}, {"node-settings", read_settings}};
} // namespace
} // namespace topomgr::fuzz
