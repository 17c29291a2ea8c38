#include "platforms/node/layout/sysfs.hpp"
#include "platforms/node/runtimes/inventory.hpp"
#include "topomgr/device_distances.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <iterator>
#include <sstream>

/// Null in a program without an OpenMP runtime.
extern "C" TOPOMGR_API int omp_get_default_device() __attribute__((weak));

namespace topomgr {
namespace {
int default_device_number() {
    static const std::int64_t given = to_integer(Environment::of_process()["OMP_DEFAULT_DEVICE"]).value_or(0);
    return omp_get_default_device != nullptr
               ? omp_get_default_device()
               : static_cast<int>(std::clamp<std::int64_t>(given, -2, INT32_MAX));
}

std::vector<std::optional<PciAddress>> visible_addresses() {
    const NodeLayout layout = take_inventory({}, AskRuntimes::cuda_and_hsa).layout;
    std::vector<std::optional<PciAddress>> addresses;
    for (const int device : visible_accelerators(layout)) {
        addresses.push_back(layout.devices[device].pci);
    }
    return addresses;
}

/// -1 if unknown.
std::int64_t numa_node_of(std::optional<PciAddress> address) {
    if (!address) {
        return -1;
    }
    const auto read = [&] { return read_attribute(pci_folder(address->text()) / "numa_node"); };
    std::string text = read();
    // A partition of an AMD GPU has its number where the function belongs.
    address->function = 0;
    return to_integer(text.empty() ? read() : text).value_or(-1);
}
} // namespace

DeviceDistances::DeviceDistances() : DeviceDistances(visible_addresses()) {}

DeviceDistances::DeviceDistances(std::span<const std::optional<PciAddress>> devices)
    : device_count_(static_cast<int>(devices.size())) {
    if (devices.empty()) {
        return;
    }
    const std::string online = read_attribute(sysfs_path("devices/system/node/online"));
    const std::vector<int> nodes = online.empty() ? std::vector<int>() : parse_cpu_list(online);
    // Column k of a node's distances is the k-th online node, whatever its number.
    std::vector<std::size_t> columns;
    for (const std::optional<PciAddress>& address : devices) {
        columns.push_back(std::find(nodes.begin(), nodes.end(), numa_node_of(address)) - nodes.begin());
    }
    for (int row = 0; row < std::ssize(nodes); ++row) {
        const auto folder = sysfs_path(fmt::format("devices/system/node/node{}", nodes[row]));
        std::istringstream text(read_attribute(folder / "distance"));
        const std::vector<int> distances(std::istream_iterator<int>(text), {});
        for (const std::size_t column : columns) {
            const bool known = column < std::min(distances.size(), nodes.size()) && distances[column] > 0;
            table_.push_back(known ? distances[column] : unknown);
        }
        const std::string cpumap = read_attribute(folder / "cpumap");
        const CpuMask cpus(cpumap);
        const int bits = 32 * static_cast<int>(std::count(cpumap.begin(), cpumap.end(), ',') + 1);
        row_of_cpu_.resize(std::max<std::size_t>(row_of_cpu_.size(), bits), -1);
        for (int cpu = 0; cpu < bits; ++cpu) {
            row_of_cpu_[cpu] = cpus.has(cpu) && row_of_cpu_[cpu] < 0 ? row : row_of_cpu_[cpu];
        }
    }
}

int DeviceDistances::from_cpu(int cpu, int device) const {
    device = device == default_device ? default_device_number() : device;
    if (device < 0 || device >= device_count_) {
        return device == host || device == device_count_ ? 0 : invalid;
    }
    const int row = cpu >= 0 && cpu < std::ssize(row_of_cpu_) ? row_of_cpu_[cpu] : -1;
    return row < 0 ? unknown : table_[row * device_count_ + device];
}

void DeviceDistances::from_here(std::span<const int> devices, std::span<int> distances) const {
    const int cpu = sched_getcpu();
    for (std::size_t index = 0; index < std::min(devices.size(), distances.size()); ++index) {
        distances[index] = from_cpu(cpu, devices[index]);
    }
}
} // namespace topomgr
