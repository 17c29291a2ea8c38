#include "platforms/node/layout/sketch.hpp"

#include "platforms/networks/base/spec_names.hpp"
#include "platforms/node/devices/device_list.hpp"
#include "platforms/node/layout/die_links.hpp"
#include "platforms/node/layout/limits.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/json.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
double rate_in(const JsonValue& object, const char* key) {
    double rate = 0;
    object.read(key, rate, gigabytes_per_second);
    return rate;
}

/// A die for each NUMA node. CPUs have Linux's numbers: every core's first thread, then every second one.
void add_cores(const JsonValue& sketch, NodeLayout& layout) {
    const auto count = [&](const char* key, int fallback, int most) {
        return sketch.has(key) ? static_cast<int>(sketch[key].whole(1, most)) : fallback;
    };
    layout.packages = count("packages", 1, limits::dies);
    const int dies = count("numa_nodes", layout.packages, limits::dies);
    const int caches = count("caches", dies, limits::cpus_of_node);
    const int cores = static_cast<int>(sketch["cores"].whole(1, limits::cpus_of_node));
    const int threads = count("threads", 1, limits::cpus_of_node / cores);
    if (cores % caches != 0 || caches % dies != 0 || dies % layout.packages != 0) {
        sketch.fail("each of packages, numa_nodes, caches and cores counts the whole node's, and must divide "
                    "the next");
    }
    for (int die = 0; die < dies; ++die) {
        layout.numa_nodes.push_back(die);
        layout.dies.push_back({die / (dies / layout.packages), die});
    }
    for (int index = 0; index < cores; ++index) {
        Core& core =
            layout.cores.emplace_back(Core{index / (cores / dies), {}, false, index / (cores / caches)});
        for (int thread = 0; thread < threads; ++thread) {
            core.cpus.push_back(thread * cores + index);
        }
    }
    link_dies(layout, {});
}

/// Each PCIe switch has as many devices of the kind as the others.
void add_devices(const JsonValue& kind, DeviceKind is, const std::vector<int>& switch_dies,
                 NodeLayout& layout) {
    const std::int64_t each = kind["per_switch"].whole(1, limits::devices);
    const int count = within_limit(each * std::ssize(switch_dies), limits::devices, "devices");
    const int cores = static_cast<int>(layout.cores.size() / layout.dies.size());
    for (int index = 0; index < count; ++index) {
        Device& device = layout.devices.emplace_back();
        const int die = switch_dies[index / each];
        device.kind = is;
        device.id = (is == DeviceKind::gpu ? "gpu" : kind["name"].name()) + std::to_string(index);
        device.model = kind["model"].sentence();
        device.bridge = static_cast<int>(2 * (index / each) + 1);
        device.bandwidth = rate_in(kind, "bandwidth");
        device.carries_traffic = is == DeviceKind::nic;
        device.os_names.resize(is == DeviceKind::nic ? 1 : 0, device.id);
        locate(device, layout, die * cores, (die + 1) * cores, die);
    }
}

void link_gpus(const JsonValue& gpus, NodeLayout& layout) {
    constexpr std::array<std::string_view, 3> vendors{"nvidia", "amd", "intel"};
    constexpr std::array<const char*, 3> media{"nvlink", "xgmi", "xelink"};
    const std::size_t vendor = std::ranges::find(vendors, gpus["vendor"].text()) - vendors.begin();
    if (vendor == vendors.size()) {
        gpus["vendor"].fail("expected nvidia, amd or intel");
    }
    const int count = within_limit(std::ssize(layout.devices), limits::links_of_device, "GPUs");
    std::vector<double> between(std::size_t(count) * count, rate_in(gpus, "to_each"));
    gpus.each("links", [&](const JsonValue& link) {
        link.allow({"a", "b", "bandwidth"});
        const std::int64_t a = link["a"].whole(0, count - 1);
        const std::int64_t b = link["b"].whole(0, count - 1);
        between[a * count + b] = between[b * count + a] = rate_in(link, "bandwidth");
    });
    constexpr double nvlink_lane = 25e9;
    for (int index = 0; index < count; ++index) {
        Device& gpu = layout.devices[index];
        const auto link = [&](DeviceLink::To to, const std::string& peer, double rate) {
            const int package = to == DeviceLink::To::package ? layout.dies[gpu.numa.value_or(0)].package : 0;
            if (rate > 0) {
                gpu.links.push_back(
                    {to, peer, package, media[vendor], rate, int(std::clamp(rate / nvlink_lane, 1.0, 1e3))});
            }
        };
        gpu.vendor = Vendor(vendor);
        link(DeviceLink::To::package, "", rate_in(gpus, "to_cpu"));
        link(DeviceLink::To::fabric, "", rate_in(gpus, "to_switches"));
        for (int other = 0; other < count; ++other) {
            link(DeviceLink::To::device, layout.devices[other].id,
                 other == index ? 0 : between[index * count + other]);
        }
    }
}
} // namespace

NodeLayout read_sketch(const JsonValue& sketch) {
    sketch.allow({"sketch", "packages", "numa_nodes", "caches", "cores", "threads", "switches",
                  "switch_bandwidth", "gpus", "nics", "assumptions"});
    NodeLayout layout;
    layout.name = sketch["sketch"].name();
    add_cores(sketch, layout);
    std::vector<int> switch_dies;
    sketch.each("switches", [&](const JsonValue& die) {
        const int index = within_limit(std::ssize(switch_dies), limits::devices, "PCIe switches");
        switch_dies.push_back(static_cast<int>(die.whole(0, std::ssize(layout.dies) - 1)));
        layout.bridges.push_back({fmt::format("host-bridge{}", index), std::nullopt});
        layout.bridges.push_back(
            {fmt::format("pcie-switch{}", index), 2 * index, rate_in(sketch, "switch_bandwidth")});
    });
    if (sketch.has("gpus")) {
        sketch["gpus"].allow(
            {"per_switch", "vendor", "model", "bandwidth", "to_cpu", "to_each", "to_switches", "links"});
        add_devices(sketch["gpus"], DeviceKind::gpu, switch_dies, layout);
        link_gpus(sketch["gpus"], layout);
    }
    if (sketch.has("nics")) {
        sketch["nics"].allow({"per_switch", "name", "model", "bandwidth"});
        add_devices(sketch["nics"], DeviceKind::nic, switch_dies, layout);
    }
    sketch.each("assumptions", [&](const JsonValue& each) { layout.assumptions.push_back(each.sentence()); });
    return layout;
}
} // namespace topomgr
