#include "platforms/node/layout/hwloc/discovery.hpp"

#include "platforms/node/binding/affinity.hpp"
#include "platforms/node/layout/hwloc/shared_discovery.hpp"
#include "platforms/node/layout/hwloc/synthetic.hpp"
#include "platforms/node/layout/hwloc/topology.hpp"
#include "platforms/node/layout/hwloc/xml_reader.hpp"
#include "platforms/node/layout/sysfs.hpp"
#include "platforms/node/runtimes/drivers.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/environment.hpp"
#include "topomgr/support/fail.hpp"

namespace topomgr {
namespace {
std::string describe_this_node() {
    const HwlocTopology topology;
    // These start GPU runtimes, contact displays, read the whole PCI name database or describe another node.
    for (const char* component :
         {"cuda", "nvml", "rsmi", "levelzero", "opencl", "gl", "pci", "xml", "synthetic"}) {
        hwloc_topology_set_components(topology.get(), HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, component);
    }
    hwloc_topology_set_flags(topology.get(), HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_io_types_filter(topology.get(), HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    return topology.load();
}

/// hwloc knows a Slingshot NIC only by its Ethernet name, and libfabric only by this one.
void add_slingshot_names(NodeLayout& layout) {
    for (Device& device : layout.devices) {
        std::error_code absent;
        for (const auto& entry : std::filesystem::directory_iterator(pci_folder(device.id) / "cxi", absent)) {
            device.os_names.push_back(entry.path().filename().string());
        }
    }
}
} // namespace

NodeLayout discover_layout(bool allowed_only, const Environment& environment, bool with_other_ranks) {
    if (const auto root = stand_in_root()) {
        if (std::error_code absent;
            root->empty() || !std::filesystem::is_directory(sysfs_path("devices/system/cpu"), absent)) {
            fail("HWLOC_FSROOT: {} is not a folder that holds sys/devices/system/cpu", quoted(*root));
        }
    } else if (const auto description = environment.find("HWLOC_SYNTHETIC");
               description && !description->empty()) {
        return in_context("HWLOC_SYNTHETIC", [&] { return synthetic_layout(*description); });
    } else if (const auto path = environment.find("HWLOC_XMLFILE"); path && !path->empty()) {
        return in_context("HWLOC_XMLFILE", [&] { return read_hwloc_file(*path, allowed_only); });
    }
    const auto shared = [] {
        const std::string key = fmt::format("{} {} {}", HWLOC_VERSION, format_cpu_list(reachable_cpus()),
                                            sysfs_path("").string());
        return discover_once(key, describe_this_node);
    };
    NodeLayout layout = read_hwloc_xml(with_other_ranks ? shared() : describe_this_node(),
                                       std::string(local_layout_name), allowed_only);
    add_slingshot_names(layout);
    add_amd_details(layout);
    add_intel_details(layout);
    return layout;
}
} // namespace topomgr
