#include "platforms/node/devices/pci_ids.hpp"

#include <algorithm>
#include <initializer_list>

namespace topomgr {
namespace {
bool is_one_of(std::uint32_t value, std::initializer_list<std::uint32_t> values) {
    return std::count(values.begin(), values.end(), value) > 0;
}

bool is_gpu(const PciIdentity& identity) {
    const bool is_display = identity.pci_class >> 8 == 0x03;
    switch (vendor_of(identity)) {
    case Vendor::nvidia:
        return is_display;
    case Vendor::amd:
        // The Rage XL, Radeon 7000 and ES1000 only drive servers' consoles.
        return identity.pci_class == 0x1200 ||
               (is_display && !is_one_of(identity.product, {0x4752, 0x5159, 0x515e, 0x515f, 0x5969}));
    case Vendor::intel:
        // Arc and Flex cards are VGA devices, like the graphics inside a desktop processor.
        return is_display && (identity.pci_class != 0x0300 || is_one_of(identity.product >> 8, {0x56, 0xe2}));
    default:
        return false;
    }
}
} // namespace

Vendor vendor_of(const PciIdentity& identity) {
    return identity.vendor == 0x10de   ? Vendor::nvidia
           : identity.vendor == 0x1002 ? Vendor::amd
           : identity.vendor == 0x8086 ? Vendor::intel
                                       : Vendor::other;
}

std::optional<DeviceKind> kind_of(const PciIdentity& identity) {
    if (identity.pci_class >> 8 == 0x02 || identity.pci_class == 0x0c06) {
        return DeviceKind::nic;
    }
    if (is_gpu(identity)) {
        return DeviceKind::gpu;
    }
    const bool is_xeon_phi =
        identity.vendor == 0x8086 && identity.product >= 0x2250 && identity.product <= 0x225e;
    const bool is_nec_vector_engine = identity.vendor == 0x1bcf && identity.pci_class == 0x0b40;
    const bool is_gaudi = identity.vendor == 0x1da3 && identity.pci_class == 0x1200;
    return is_xeon_phi || is_nec_vector_engine || is_gaudi ? std::optional(DeviceKind::coprocessor)
                                                           : std::nullopt;
}

bool is_fast_fabric(const PciIdentity& identity) {
    return is_one_of(identity.pci_class, {0x0207, 0x0208, 0x0c06}) ||
           is_one_of(identity.vendor, {0x17db, 0x119f}) ||
           (identity.vendor == 0x1590 && identity.product == 0x0371) ||
           (identity.vendor == 0x1d0f && identity.product >> 4 == 0xefa);
}

bool is_nvswitch(const PciIdentity& identity) {
    return identity.vendor == 0x10de && identity.pci_class == 0x0680;
}

bool is_half_a_card(const Device& device) {
    return (device.vendor == Vendor::amd && is_one_of(device.product, {0x7408, 0x740c})) ||
           (device.vendor == Vendor::nvidia && device.product == 0x102d); // the Tesla K80
}

double nvlink_lane_bandwidth(int product) {
    const bool is_pascal = product >> 4 == 0x15f;
    const bool is_blackwell_or_later = product >= 0x2900;
    return is_pascal ? 20e9 : is_blackwell_or_later ? 50e9 : 25e9;
}
} // namespace topomgr
