#pragma once
#include "platforms/node/runtimes/vendor_library.hpp"
#include "topomgr/node_layout.hpp"

#include <optional>
#include <string>
#include <vector>

namespace topomgr {
/// One entry of a runtime's list of devices.
struct ShownDevice {
    Vendor vendor = Vendor::other;
    DeviceKind kind = DeviceKind::gpu;
    std::optional<PciAddress> pci{};
    std::optional<int> partition{};
    std::string uuid{};
    std::string model{};
    /// The runtime's own handle, where that is a pointer.
    void* handle = nullptr;
};

struct RuntimeView {
    std::string name;
    bool installed = false;
    /// Why it could not start.
    std::string failure{};
    /// In the runtime's order.
    std::vector<ShownDevice> devices{};
};

RuntimeView cuda_view();
RuntimeView hsa_view();
/// GPUs and accelerators of all platforms, then CPU devices if they are asked for.
RuntimeView opencl_view(bool with_cpus = false);

inline constexpr const char* cuda_library = "libcuda.so.1";
inline constexpr const char* opencl_library = "libOpenCL.so.1";
/// "CUDA_ERROR_NO_DEVICE"
std::string cuda_error_name(const VendorLibrary& cuda, int status);

/// AMD's runtimes put a partition's number into the function bits of its address, or above the address.
ShownDevice amd_device_at(std::uint32_t domain, std::uint32_t bdfid);

/// The device that an entry stands for, by its UUID or else its address.
std::optional<int> find_shown(const NodeLayout& layout, const ShownDevice& shown);
/// Whether the layout was discovered on this very machine.
bool is_this_machine(const NodeLayout& layout);
/// Adds a GPU that a runtime shows and the bus does not, as in a sandbox, and returns its index.
int add_shown(NodeLayout& layout, const ShownDevice& shown);
} // namespace topomgr
