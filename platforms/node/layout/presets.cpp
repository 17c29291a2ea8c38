#include "platforms/node/layout/presets.hpp"

#include "platforms/node/devices/device_list.hpp"
#include "platforms/node/devices/nic_choice.hpp"

namespace topomgr {
namespace {
/// Opterons of two dies to a package, joined by HyperTransport 3.
NodeLayout opteron_node(std::string_view name, int packages, int cores_per_die) {
    NodeLayout layout;
    layout.name = name;
    layout.packages = packages;
    for (int die = 0; die < 2 * packages; ++die) {
        layout.numa_nodes.push_back(die);
        layout.dies.push_back({die / 2, die});
        for (int core = 0; core < cores_per_die; ++core) {
            layout.cores.push_back({die, {die * cores_per_die + core}});
        }
        for (int other = 0; other < die; ++other) {
            // 24 bits wide within a package, 16 straight across and 8 diagonally, at 6.4 GT/s.
            const int bytes_wide = other / 2 == die / 2 ? 3 : other % 2 == die % 2 ? 2 : 1;
            layout.die_links.push_back({other, die, bytes_wide * 6.4e9});
        }
    }
    layout.link_medium = "hypertransport";
    layout.nic_die = 0;
    layout.nic_bandwidth = 10.4e9;
    layout.nic_hops_assumed = true;
    layout.assumptions = {std::string(gemini_die_assumption),
                          "cores are numbered die by die, and every two dies are directly linked"};
    return layout;
}
} // namespace

std::optional<NodeLayout> cray_preset(std::string_view name) {
    if (name == "xe6-interlagos") {
        return opteron_node(name, 2, 8);
    }
    if (name == "xe6-magnycours") {
        return opteron_node(name, 2, 6);
    }
    if (name == "xk7") {
        NodeLayout layout = opteron_node(name, 1, 8);
        Device& gpu = layout.devices.emplace_back();
        gpu.id = "gpu0";
        gpu.vendor = Vendor::nvidia;
        gpu.model = "Kepler GK110";
        gpu.bandwidth = 8e9; // PCIe 2.0 x16
        locate(gpu, layout, 0, static_cast<int>(layout.cores.size()), std::nullopt);
        return layout;
    }
    return std::nullopt;
}
} // namespace topomgr
