#include "platforms/node/hwloc/discovery.hpp"

#include "platforms/node/hwloc/xml_reader.hpp"
#include "platforms/node/sysfs.hpp"
#include "topomgr/detail/checked.hpp"
#include "topomgr/detail/fail.hpp"
#include "topomgr/io/detail/text_file.hpp"

#include <hwloc.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>

namespace topomgr {
namespace {
using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

Topology new_topology() {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) {
        throw Error("hwloc could not start");
    }
    return {topology, &hwloc_topology_destroy};
}

NodeLayout load(const Topology& topology, const std::string& name, bool allowed_only) {
    char* buffer = nullptr;
    int length = 0;
    if (hwloc_topology_load(topology.get()) != 0 ||
        hwloc_topology_export_xmlbuffer(topology.get(), &buffer, &length, 0) != 0) {
        fail("hwloc could not describe {}", quoted(name));
    }
    const std::string xml = buffer;
    hwloc_free_xmlbuffer(topology.get(), buffer);
    return read_hwloc_xml(xml, name, allowed_only);
}

/// hwloc would take minutes and all memory to build what a slip of the finger asks for.
void require_modest_size(const std::string& description) {
    constexpr std::int64_t most_cpus = 4096;
    std::int64_t cpus = 1;
    int brackets = 0;
    for (std::size_t at = 0; at < description.size(); ++at) {
        const unsigned char c = description[at];
        brackets += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
        if (brackets == 0 && std::isdigit(c) != 0 &&
            (at == 0 || std::isalnum(static_cast<unsigned char>(description[at - 1])) == 0)) {
            const std::int64_t count = std::clamp(std::strtoll(&description[at], nullptr, 0), 1LL, 1LL << 31);
            cpus = within_limit(cpus * count, most_cpus, "CPUs in a synthetic node");
        }
    }
}

/// hwloc knows a Slingshot NIC only by its Ethernet name, and libfabric only by this one.
void add_slingshot_names(NodeLayout& layout) {
    for (Device& device : layout.devices) {
        std::error_code absent;
        for (const auto& entry :
             std::filesystem::directory_iterator(sysfs_path("bus/pci/devices") / device.id / "cxi", absent)) {
            device.os_names.push_back(entry.path().filename().string());
        }
    }
}
} // namespace

NodeLayout synthetic_layout(const std::string& description) {
    require_modest_size(description);
    const Topology topology = new_topology();
    if (hwloc_topology_set_synthetic(topology.get(), description.c_str()) != 0) {
        fail("hwloc does not accept the synthetic description {}; one reads like 'pack:2 numa:2 core:8 pu:2'",
             quoted(description));
    }
    return load(topology, description, false);
}

NodeLayout discover_layout(bool allowed_only) {
    if (const char* path = std::getenv("HWLOC_XMLFILE"); path != nullptr && *path != '\0') {
        return in_context("HWLOC_XMLFILE", [&] {
            const TextFile file(path);
            return read_hwloc_xml(file.text(), file.name(), allowed_only);
        });
    }
    if (const char* description = std::getenv("HWLOC_SYNTHETIC");
        description != nullptr && *description != '\0') {
        return in_context("HWLOC_SYNTHETIC", [&] { return synthetic_layout(description); });
    }
    if (const char* root = std::getenv("HWLOC_FSROOT");
        root != nullptr && !std::filesystem::is_directory(root)) {
        fail("HWLOC_FSROOT: {} is not a folder", quoted(root));
    }
    const Topology topology = new_topology();
    // These start GPU runtimes, contact displays or read the whole PCI name database.
    for (const char* component : {"cuda", "nvml", "rsmi", "opencl", "gl", "pci"}) {
        hwloc_topology_set_components(topology.get(), HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, component);
    }
    hwloc_topology_set_flags(topology.get(), HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_io_types_filter(topology.get(), HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    NodeLayout layout = load(topology, "local", allowed_only);
    add_slingshot_names(layout);
    return layout;
}
} // namespace topomgr
