#pragma once
#include "topomgr/export.hpp"

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// The one key that the bus, hwloc and every vendor's runtime share.
struct TOPOMGR_API PciAddress {
    std::uint32_t domain = 0;
    std::uint32_t bus = 0;
    std::uint32_t device = 0;
    std::uint32_t function = 0;

    /// "0000:04:00.0" in either case, with a domain of any width or none.
    static std::optional<PciAddress> parse(std::string_view text);
    /// From the BDFID of HSA and of AMD's kernel driver, in which 0xC100 is c1:00.0.
    static PciAddress from_bdfid(std::uint32_t domain, std::uint32_t bdfid);
    /// As sysfs names it: "0000:04:00.0".
    [[nodiscard]] std::string text() const;

    friend bool operator==(const PciAddress&, const PciAddress&) = default;
    friend std::strong_ordering operator<=>(const PciAddress&, const PciAddress&) = default;
};

enum class DeviceKind { gpu, coprocessor, nic };
enum class Vendor { nvidia, amd, intel, other };

/// A connection that bypasses PCIe.
struct DeviceLink {
    enum class To { device, fabric, package };
    /// A fabric (NVSwitch) joins all devices that have a link to it.
    To to = To::device;
    /// The other device's id.
    std::string peer{};
    int package = 0;
    /// "nvlink", "xgmi" or "xelink".
    std::string medium{};
    /// Bytes per second each way, of all lanes together; 0 if unknown.
    double bandwidth = 0;
    /// How many links are bonded.
    int lanes = 1;
};

/// A PCIe host bridge or switch. A switch is one of these, however many bridges its ports show as.
struct Bridge {
    std::string name;
    /// Index into NodeLayout::bridges, below this one's; empty for a host bridge.
    std::optional<int> parent;
    /// Bytes per second to the parent; 0 if unknown.
    double bandwidth = 0;
};

/// A GPU, one partition of a GPU, a coprocessor, or one PCI function of a network card.
struct Device {
    /// The same for every process on the node, whatever it may see: the PCI address, with "p2" after it for
    /// a partition. A MIG slice goes by its UUID, and a device without an address by the name that it has.
    std::string id;
    /// Short, for people: "gpu0", "gpu1.2", "mic0", "mlx5_0".
    std::string name;
    DeviceKind kind = DeviceKind::gpu;
    Vendor vendor = Vendor::other;
    /// The PCI device id.
    int product = 0;
    std::string model;
    std::string uuid;
    std::optional<PciAddress> pci;
    /// What drivers call it: "cuda0", "nvml0", "ib0".
    std::vector<std::string> os_names;
    /// Shared by the partitions, dies and ports of one card.
    int card = 0;
    std::optional<int> partition;

    /// The operating system's number of its NUMA node; empty if unknown.
    std::optional<int> numa;
    /// Indices into NodeLayout::dies of those next to it; empty if unknown.
    std::vector<int> dies;
    /// The CPUs next to it; all of them if that is unknown.
    std::vector<int> cpus;
    /// Index into NodeLayout::bridges of what it is plugged into.
    std::optional<int> bridge;
    /// Bytes per second of its PCIe link; 0 if unknown.
    double bandwidth = 0;
    std::vector<DeviceLink> links;

    /// For a NIC: the job's traffic may use it. Management ports beside a fast fabric do not qualify.
    bool carries_traffic = false;
    /// What selects it in its vendor's visibility variable; empty if the driver does not offer it.
    std::string selector;
    /// Its ordinal in its vendor's runtime, for this process; empty if it is hidden, and for a NIC.
    std::optional<int> visible_as;
    /// The likely cause, when an accelerator is hidden.
    std::string hidden_by;

    [[nodiscard]] bool is_accelerator() const { return kind != DeviceKind::nic; }
    [[nodiscard]] bool is_xeon_phi() const {
        return vendor == Vendor::intel && product >= 0x2250 && product <= 0x225e;
    }
};
} // namespace topomgr
