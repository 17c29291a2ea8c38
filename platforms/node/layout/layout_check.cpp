#include "platforms/node/layout/layout_check.hpp"

#include "platforms/node/layout/limits.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/cpu_sets.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace topomgr {
namespace {
void require(bool holds, std::string_view fault) {
    if (!holds) {
        fail("{}", fault);
    }
}

/// An absent number passes.
bool is_below(std::optional<int> number, std::ptrdiff_t end) {
    return !number || (*number >= 0 && *number < end);
}

bool ascend_below(const std::vector<int>& numbers, std::ptrdiff_t end) {
    return numbers.empty() ||
           (is_below(numbers.front(), end) && is_below(numbers.back(), end) &&
            std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal()) == numbers.end());
}

void check_bandwidth(double bandwidth) {
    require(bandwidth >= 0 && bandwidth <= limits::bandwidth * limits::devices,
            "a bandwidth is out of range");
}

void check_cores(const NodeLayout& layout) {
    require(!layout.cores.empty(), "it has no core");
    within_limit(layout.cpu_count(), limits::cpus_of_node, "CPUs");
    std::set<int> seen;
    for (const Core& core : layout.cores) {
        require(is_below(core.die, std::ssize(layout.dies)), "a core is on a die that it lacks");
        require(!core.cpus.empty() && ascend_below(core.cpus, cpu_number_limit),
                "a core's CPUs do not ascend");
        require(is_below(core.cache, limits::layout_parts), "a core's cache is out of range");
        seen.insert(core.cpus.begin(), core.cpus.end());
    }
    require(std::ssize(seen) == layout.cpu_count(), "a CPU appears twice");
}

void check_dies(const NodeLayout& layout) {
    const int dies = within_limit(std::ssize(layout.dies), limits::dies, "dies");
    within_limit(std::ssize(layout.numa_nodes), limits::numa_nodes, "NUMA nodes");
    within_limit(std::ssize(layout.die_links), dies * (dies - 1) / 2, "links among dies");
    require(ascend_below(layout.numa_nodes, cpu_number_limit), "its NUMA nodes do not ascend");
    require(is_below(layout.packages, limits::packages + 1), "its count of packages is out of range");
    require(is_below(layout.nic_die, dies), "its NIC is on a die that it lacks");
    check_bandwidth(layout.nic_bandwidth);
    for (const DieLink& link : layout.die_links) {
        require(is_below(link.a, dies) && is_below(link.b, dies), "a link leads to a die that it lacks");
        check_bandwidth(link.bandwidth);
    }
    for (int die = 0; die < dies; ++die) {
        require(is_below(layout.dies[die].package, limits::packages) &&
                    is_below(layout.dies[die].numa, cpu_number_limit),
                "a die's package or NUMA node is out of range");
        // This throws for a die that no links lead to.
        static_cast<void>(layout.die_route(die, 0));
    }
}

void check_device(const NodeLayout& layout, const Device& device) {
    require(is_below(static_cast<int>(device.kind), static_cast<int>(DeviceKind::nic) + 1) &&
                is_below(static_cast<int>(device.vendor), static_cast<int>(Vendor::other) + 1),
            "a device is of no known kind or vendor");
    require(!device.pci || PciAddress::parse(device.pci->text()), "a PCI address is out of range");
    require(is_below(device.bridge, std::ssize(layout.bridges)) &&
                ascend_below(device.dies, std::ssize(layout.dies)),
            "a device is on a bridge or die that it lacks");
    require(ascend_below(device.cpus, cpu_number_limit) && is_below(device.numa, cpu_number_limit) &&
                is_below(device.card, limits::devices) && is_below(device.partition, limits::devices) &&
                is_below(device.visible_as, limits::devices),
            "a device has a number that is out of range");
    require(!device.is_xeon_phi() || device.selector.size() < 8, "a Xeon Phi's number is out of range");
    check_bandwidth(device.bandwidth);
    within_limit(std::ssize(device.links), limits::links_of_device, "links of a device");
    for (const DeviceLink& link : device.links) {
        require(is_below(static_cast<int>(link.to), static_cast<int>(DeviceLink::To::package) + 1) &&
                    link.lanes > 0 && (link.to == DeviceLink::To::device || link.peer.empty()),
                "a device's link is of no known kind");
        check_bandwidth(link.bandwidth);
    }
}
} // namespace

void check_layout(const NodeLayout& layout) {
    check_cores(layout);
    check_dies(layout);
    const int bridges = within_limit(std::ssize(layout.bridges), limits::bridges, "PCIe switches");
    for (int bridge = 0; bridge < bridges; ++bridge) {
        require(is_below(layout.bridges[bridge].parent, bridge), "a bridge comes before its parent");
        check_bandwidth(layout.bridges[bridge].bandwidth);
    }
    within_limit(std::ssize(layout.devices), limits::devices, "devices");
    for (const Device& device : layout.devices) {
        check_device(layout, device);
    }
}
} // namespace topomgr
