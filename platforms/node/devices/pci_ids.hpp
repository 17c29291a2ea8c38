#pragma once
#include "topomgr/device.hpp"

#include <cstdint>
#include <optional>

/// What a PCI function's class, vendor and product numbers say about it.
namespace topomgr {
struct PciIdentity {
    /// The base class and the subclass: 0x0302.
    std::uint32_t pci_class = 0;
    std::uint32_t vendor = 0;
    std::uint32_t product = 0;
};

Vendor vendor_of(const PciIdentity& identity);
/// Empty for all else, such as a management controller's VGA chip or a processor's own crypto engine.
std::optional<DeviceKind> kind_of(const PciIdentity& identity);
/// InfiniBand, Omni-Path, Slingshot, BXI or EFA.
bool is_fast_fabric(const PciIdentity& identity);
bool is_nvswitch(const PciIdentity& identity);
/// Whether two of these PCI devices make one card, as on the MI250.
bool is_half_a_card(const Device& device);
/// Bytes per second each way of one NVLink of this NVIDIA product.
double nvlink_lane_bandwidth(int product);
} // namespace topomgr
