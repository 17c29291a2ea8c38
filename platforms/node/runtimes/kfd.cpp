#include "platforms/node/devices/device_list.hpp"
#include "platforms/node/layout/sysfs.hpp"
#include "platforms/node/runtimes/drivers.hpp"

#include <fmt/core.h>

#include <map>
#include <set>
#include <sstream>

namespace topomgr {
namespace {
namespace fs = std::filesystem;
using Properties = std::map<std::string, std::uint64_t>;

/// Empty for a node that the process's control group hides.
Properties properties_in(const fs::path& folder) {
    Properties properties;
    std::istringstream text(read_attribute(folder / "properties"));
    for (std::string name; text >> name;) {
        text >> properties[name];
    }
    return properties;
}

/// The driver lists every peer of a hive, and weighs one hop at 15.
void add_xgmi_links(const fs::path& node, const std::map<std::uint64_t, Device>& gpus, Device& gpu) {
    constexpr std::uint64_t type_xgmi = 11;
    constexpr std::uint64_t one_hop = 15;
    for (const fs::path& folder : numbered_folders(node / "io_links")) {
        Properties link = properties_in(folder);
        const auto peer = gpus.find(link["node_to"]);
        if (link["type"] == type_xgmi && link["weight"] <= one_hop && peer != gpus.end()) {
            const double bandwidth = static_cast<double>(link["max_bandwidth"]) * 1e6;
            bond(gpu, {.peer = peer->second.id, .medium = "xgmi", .bandwidth = bandwidth});
        }
    }
}
} // namespace

void add_amd_details(NodeLayout& layout) {
    const std::vector<fs::path> nodes = numbered_folders(sysfs_path("class/kfd/kfd/topology/nodes"));
    if (nodes.empty()) {
        return;
    }
    std::map<std::uint64_t, Device> gpus;
    std::set<std::string> replaced;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        Properties properties = properties_in(nodes[node]);
        const ShownDevice shown = amd_device_at(properties["domain"], properties["location_id"]);
        const std::optional<int> card =
            properties["simd_count"] > 0 ? find_shown(layout, shown) : std::nullopt;
        if (!card) {
            continue;
        }
        Device& gpu = gpus[node] = layout.devices[*card];
        replaced.insert(gpu.id);
        const std::string mode = read_attribute(pci_folder(gpu.pci->text()) / "current_compute_partition");
        gpu.partition = mode.ends_with("PX") && mode != "SPX" ? shown.partition : std::nullopt;
        gpu.uuid = properties["unique_id"] != 0 ? fmt::format("GPU-{:016x}", properties["unique_id"]) : "";
        gpu.os_names.push_back(fmt::format("kfd{}", node));
        gpu.id = stable_id(gpu);
    }
    withdraw_cards(layout, Vendor::amd, replaced);
    for (const auto& [node, gpu] : gpus) {
        add_xgmi_links(nodes[node], gpus, layout.devices.emplace_back(gpu));
    }
}
} // namespace topomgr
