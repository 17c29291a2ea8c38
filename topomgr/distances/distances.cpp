#include "topomgr/distances/distances.h"
#include "topomgr/device_distances.hpp"

#include <atomic>
#include <exception>
#include <forward_list>
#include <mutex>

namespace {
using topomgr::DeviceDistances;
using Addresses = std::vector<std::optional<topomgr::PciAddress>>;

static_assert(DeviceDistances::unknown == TOPOMGR_UNKNOWN_DEVICE_DISTANCE);
static_assert(DeviceDistances::default_device == TOPOMGR_DEFAULT_DEVICE);

std::atomic<const DeviceDistances*> listed{nullptr};

const DeviceDistances& current() {
    if (const DeviceDistances* table = listed.load(std::memory_order_acquire)) {
        return *table;
    }
    static const DeviceDistances discovered = [] {
        try {
            return DeviceDistances();
        } catch (const std::exception&) {
            return DeviceDistances(Addresses());
        }
    }();
    return discovered;
}
} // namespace

void topomgr_get_device_distances(int ndevs, const int* devs, int* distances) {
    if (ndevs > 0 && devs != nullptr && distances != nullptr) {
        current().from_here({devs, devs + ndevs}, {distances, distances + ndevs});
    }
}

int topomgr_get_num_devices(void) {
    return current().device_count();
}

int topomgr_set_device_addresses(int count, const char* const* pci_addresses) try {
    if (count < 0 || (count > 0 && pci_addresses == nullptr)) {
        return -1;
    }
    Addresses addresses(count);
    for (int device = 0; device < count; ++device) {
        const std::string_view text = pci_addresses[device] != nullptr ? pci_addresses[device] : "";
        addresses[device] = topomgr::PciAddress::parse(text);
        if (!addresses[device] && !text.empty()) {
            return -1;
        }
    }
    // Other threads may still be reading an earlier table.
    static std::forward_list<DeviceDistances> tables;
    static std::mutex adding;
    const std::lock_guard lock(adding);
    listed.store(&tables.emplace_front(addresses), std::memory_order_release);
    return 0;
} catch (const std::exception&) {
    return -1;
}
