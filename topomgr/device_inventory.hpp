#pragma once
#include "topomgr/export.hpp"
#include "topomgr/node_layout.hpp"
#include "topomgr/node_options.hpp"

#include <optional>
#include <string>
#include <vector>

namespace topomgr {
/// What one of the vendors' libraries shows to this process.
struct RuntimeReport {
    /// "CUDA", "NVML", "HSA" or "OpenCL".
    std::string name;
    /// Why it could not start; empty if it did.
    std::string failure;
    /// For each of the layout's devices, its position in this runtime's list.
    std::vector<std::optional<int>> ordinals;
};

/// An accelerator that is on the bus, but not in a runtime that should show it.
struct MissingDevice {
    /// Index into NodeLayout::devices.
    int device = 0;
    std::string runtime;
    std::string likely_cause;
};

struct DeviceInventory {
    /// Where a vendor's runtime answered, Device::visible_as is its word and not a prediction.
    NodeLayout layout;
    /// Those that are installed and describe this layout.
    std::vector<RuntimeReport> runtimes;
    std::vector<MissingDevice> missing;
};

/// Which libraries to open. Each starts its driver in the calling process.
enum class AskRuntimes { none, cuda_and_hsa, all };

/// The devices of the layout that the options name, which is this node's by default. `host` picks the file
/// from a folder. For a saved layout, a runtime counts only if every device that it shows is in that layout.
TOPOMGR_API DeviceInventory device_inventory(const NodeOptions& options = {},
                                             AskRuntimes ask = AskRuntimes::all,
                                             const std::string& host = "");

/// The accelerators that this process sees, as indices into NodeLayout::devices: each vendor's in its
/// runtime's order, NVIDIA's before AMD's before Intel's. The id of entry k is what peers call "my device k".
TOPOMGR_API std::vector<int> visible_accelerators(const NodeLayout& layout);
} // namespace topomgr
